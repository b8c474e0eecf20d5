/* The wait graph for Graphviz: threads are boxes, and what they wait for are ellipses. */
#include "base/text.h"
#include "base/utf8.h"
#include "report/formats.h"
#include "report/phrases.h"
#include "report/wait-graph.h"

/* Older versions of dot refuse a string of more than 16 KiB, and escaping can make one 6 times as long. */
#define LABEL_LINE_MAX 300

#define RED_LINE ", penwidth=2, color=\"#c62828\""

static const char *const node_prefixes[] = {
	[NODE_THREADS] = "thread", [NODE_AWAITED] = "lock", [NODE_STRANGER] = "owner"};

/* The lines, which may be NULL, become one label. */
static void print_label(struct arena *arena, const char *const lines[NODE_LINES], FILE *out)
{
	const char *separator = "";
	fputs("label=\"", out);
	for (size_t i = 0; i < NODE_LINES; i++) {
		if (!lines[i] || !*lines[i])
			continue;
		_cleanup_(freep) char *text = printable(text_clip(arena, lines[i], LABEL_LINE_MAX));
		fputs(TAKE(separator, "\\n"), out);
		for (const char *at = text; *at; at++) {
			if (*at == '"' || *at == '\\')
				fputc('\\', out);
			fputc(*at, out);
			if (*at == '&')
				fputs("amp;", out);
		}
	}
	fputc('"', out);
}

static const char *node_look(const struct graph_node *node)
{
	bool at_fault = node->standing == STANDING_AT_FAULT;
	if (node->kind == NODE_STRANGER)
		return ", style=\"rounded,dashed\"";
	if (node->kind == NODE_AWAITED)
		return at_fault ? ", shape=ellipse, style=solid" RED_LINE : ", shape=ellipse, style=solid";
	if (at_fault)
		return ", fillcolor=\"#ffcdd2\"" RED_LINE;
	return node->standing == STANDING_BLOCKED ? ", fillcolor=\"#fff3c4\"" : "";
}

static void print_node(struct arena *arena, const struct graph_node *node, FILE *out)
{
	fprintf(out, "\t%s%zu [", node_prefixes[node->kind], node->index);
	print_label(arena, node->lines, out);
	fprintf(out, "%s];\n", node_look(node));
}

static void print_edge(const struct graph_node *from, FILE *out)
{
	const struct graph_edge *edge = &from->edge;
	fprintf(out, "\t%s%zu -> %s%zu [", node_prefixes[from->kind], from->index,
	        node_prefixes[edge->to->kind], edge->to->index);
	/* A plain label would touch its arrow, so this one is a padded table. */
	fprintf(out, "label=<<table border=\"0\" cellpadding=\"3\"><tr><td>%s%s</td></tr></table>>",
	        edge->words, edge->inferred ? "<br/>(inferred)" : "");
	fprintf(out, "%s%s];\n", edge->at_fault ? RED_LINE : "", edge->inferred ? ", style=dashed" : "");
}

void render_dot(const struct report *report, const struct render_options *options, FILE *out)
{
	_cleanup_(outline_done) struct outline outline = outline_of(report, options);
	outline_group(&outline);
	_cleanup_(vector_done) struct wait_graph graph = wait_graph_of(&outline);

	fputs("digraph jhang {\n\tgraph [fontname=\"sans-serif\", labelloc=t, pad=0.2, ", out);
	print_label(&outline.arena, (const char *[NODE_LINES]){phrase_headline(&outline), " "}, out);
	fputs("];\n\tnode [fontname=\"sans-serif\", fontsize=11, shape=box, style=\"rounded,filled\", fillcolor=white];\n"
	      "\tedge [fontname=\"sans-serif\", fontsize=10];\n",
	      out);
	FOREACH (node, graph)
		print_node(&outline.arena, *node, out);
	FOREACH (node, graph)
		if ((*node)->edge.to)
			print_edge(*node, out);
	fputs("}\n", out);
}
