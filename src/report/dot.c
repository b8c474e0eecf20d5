/* The wait graph for Graphviz: threads are boxes, and what they wait for are ellipses. */
#include <inttypes.h>

#include "base/text.h"
#include "base/utf8.h"
#include "model/idioms.h"
#include "report/formats.h"
#include "report/phrases.h"

/* Older versions of dot refuse a string of more than 16 KiB, and escaping can make one 6 times as long. */
#define LABEL_LINE_MAX 300

#define RED "\"#c62828\""

struct graph {
	struct outline outline;
	struct map owners; /* the threads that something waits for */
	struct map drawn;  /* threads by address, and locks by wait_hash */
	FILE *out;
};

/* The lines, which may be NULL, become one label. */
static void print_label(struct graph *graph, const char *first, const char *second, const char *third)
{
	const char *lines[] = {first, second, third}, *separator = "";
	fputs("label=\"", graph->out);
	for (size_t i = 0; i < ELEMENTS(lines); i++) {
		if (!lines[i] || !*lines[i])
			continue;
		_cleanup_(freep) char *text =
			printable(text_clip(&graph->outline.arena, lines[i], LABEL_LINE_MAX));
		fputs(TAKE(separator, "\\n"), graph->out);
		for (const char *at = text; *at; at++) {
			if (*at == '"' || *at == '\\')
				fputc('\\', graph->out);
			fputc(*at, graph->out);
			if (*at == '&')
				fputs("amp;", graph->out);
		}
	}
	fputc('"', graph->out);
}

/* A plain label would touch its arrow, so this one is a padded table. `words` are never a target's. */
static void print_edge_label(struct graph *graph, const char *words, bool inferred)
{
	fprintf(graph->out, "label=<<table border=\"0\" cellpadding=\"3\"><tr><td>%s%s</td></tr></table>>",
	        words, inferred ? "<br/>(inferred)" : "");
}

static bool first_time(struct graph *graph, uint64_t key)
{
	bool known = map_get(&graph->drawn, key);
	map_put(&graph->drawn, key, graph);
	return !known;
}

static size_t node_of(const struct graph *graph, const struct thread *thread)
{
	return thread - graph->outline.report->threads.items;
}

/* The innermost of the application's own frames, past the C++ library's code that was compiled into it. */
static const struct frame *telling_frame(const struct thread *thread)
{
	FOREACH (frame, thread->frames)
		if ((*frame)->origin == ORIGIN_APPLICATION && !(*frame)->native_method &&
		    !frame_is(*frame, IDIOM_HIDDEN_BY_JDK) && !frame_is(*frame, IDIOM_CXX_LIBRARY) &&
		    !frame_is(*frame, IDIOM_CXX_EXTENSION))
			return *frame;
	return NULL;
}

static void draw_box(struct graph *graph, struct thread_set threads)
{
	struct outline *outline = &graph->outline;
	const struct thread *thread = threads.items[0];
	const struct frame *frame = telling_frame(thread);
	if (!first_time(graph, (uintptr_t)thread))
		return;
	const char *who = threads.count == 1 ? phrase_thread(outline, thread, true)
	                                     : arena_printf(&outline->arena, "%zu threads %s", threads.count,
	                                                    phrase_names(outline, threads, 2));
	fprintf(graph->out, "\tthread%zu [", node_of(graph, thread));
	print_label(graph, who, frame ? phrase_function(outline, frame) : NULL,
	            frame ? phrase_location(outline, frame) : NULL);
	enum standing standing = outline_standing(outline, thread);
	if (standing == STANDING_AT_FAULT)
		fputs(", fillcolor=\"#ffcdd2\", penwidth=2, color=" RED, graph->out);
	else if (standing == STANDING_BLOCKED)
		fputs(", fillcolor=\"#fff3c4\"", graph->out);
	fputs("];\n", graph->out);
}

static void draw_owner(struct graph *graph, const struct wait *wait, uint64_t lock, const char *look)
{
	const struct thread *owner =
		wait->owner_state == OWNER_THREAD ? outline_thread(&graph->outline, wait->owner) : NULL;
	if (owner) {
		draw_box(graph, (struct thread_set){&owner, 1});
		fprintf(graph->out, "\tlock%" PRIx64 " -> thread%zu [", lock, node_of(graph, owner));
	} else {
		fprintf(graph->out, "\towner%" PRIx64 " [style=\"rounded,dashed\", ", lock);
		print_label(graph, phrase_owner(&graph->outline, wait), NULL, NULL);
		fprintf(graph->out, "];\n\tlock%" PRIx64 " -> owner%" PRIx64 " [", lock, lock);
	}
	print_edge_label(graph, phrase_relation(wait), wait->inferred);
	fprintf(graph->out, "%s%s];\n", look, wait->inferred ? ", style=dashed" : "");
}

static void draw_waiters(struct graph *graph, struct thread_set threads)
{
	const struct thread *thread = threads.items[0];
	const struct wait *wait = thread->wait;
	draw_box(graph, threads);
	if (!wait || wait->kind == WAIT_SLEEP)
		return;

	bool owned = wait->owner_state != OWNER_UNKNOWN;
	uint64_t lock = wait_hash(wait);
	if (!owned)
		lock += wait->address ?: node_of(graph, thread);
	const char *look = outline_standing(&graph->outline, thread) == STANDING_AT_FAULT
	                           ? ", penwidth=2, color=" RED
	                           : "";
	if (first_time(graph, lock)) {
		fprintf(graph->out, "\tlock%" PRIx64 " [shape=ellipse, style=solid, ", lock);
		print_label(graph, phrase_awaited(&graph->outline, wait), NULL, NULL);
		fprintf(graph->out, "%s];\n", look);
		if (owned)
			draw_owner(graph, wait, lock, look);
	}
	fprintf(graph->out, "\tthread%zu -> lock%" PRIx64 " [", node_of(graph, thread), lock);
	print_edge_label(graph, threads.count == 1 ? "waits" : "wait", false);
	fprintf(graph->out, "%s];\n", look);
}

/* An owner gets a box of its own, so that the arrow to it means one thread. */
static void draw_group(struct graph *graph, const struct thread_group *group)
{
	const struct wait *wait = group->members.items[0]->wait;
	const struct render_options *options = graph->outline.options;
	bool wanted = group->finding || options->all || options->thread ||
	              (group->standing == STANDING_ACTIVE && wait && wait->owner_state != OWNER_UNKNOWN);
	_cleanup_(vector_done) VECTOR(const struct thread *) rest = {0};
	FOREACH (member, group->members) {
		if (!map_get(&graph->owners, (*member)->tid))
			VECTOR_ADD(&rest, *member);
		else
			draw_waiters(graph, (struct thread_set){member, 1});
	}
	if (wanted && rest.count)
		draw_waiters(graph, (struct thread_set){rest.items, rest.count});
}

void render_dot(const struct report *report, const struct render_options *options, FILE *out)
{
	struct graph graph = {.outline = outline_of(report, options), .out = out};
	struct outline *outline = &graph.outline;
	outline_group(outline);
	FOREACH (thread, report->threads)
		if (thread->wait && thread->wait->owner_state == OWNER_THREAD &&
		    (options->all || options->thread || outline_standing(outline, thread) < STANDING_WAITING))
			map_put(&graph.owners, thread->wait->owner, &graph);

	const struct finding *finding = report->findings.count ? report->findings.items : NULL;
	fputs("digraph jhang {\n\tgraph [fontname=\"sans-serif\", labelloc=t, pad=0.2, ", out);
	print_label(&graph,
	            arena_printf(&outline->arena, "%s%s", phrase_verdict_word(report, finding),
	                         phrase_verdict_rest(outline, finding)),
	            " ", NULL);
	fputs("];\n\tnode [fontname=\"sans-serif\", fontsize=11, shape=box, style=\"rounded,filled\", fillcolor=white];\n"
	      "\tedge [fontname=\"sans-serif\", fontsize=10];\n",
	      out);
	FOREACH (group, outline->groups)
		draw_group(&graph, *group);
	fputs("}\n", out);

	map_done(&graph.owners);
	map_done(&graph.drawn);
	outline_done(outline);
}
