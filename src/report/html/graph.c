/* The wait graph as inline SVG. */
#include "base/text.h"
#include "report/html/layout.h"
#include "report/html/markup.h"
#include "report/html/sections.h"

#define ARROW_LENGTH 9
#define ARROW_HALF_WIDTH 4
#define THREAD_CORNER 6
#define AWAITED_CORNER 20
/* From the top of a row of text to its baseline. */
#define BASELINE 12
/* From an edge to its words. */
#define WORDS_GAP 7

static const char *standing_class(enum standing standing)
{
	if (standing == STANDING_AT_FAULT)
		return " fault";
	return standing == STANDING_BLOCKED ? " blocked" : "";
}

static void write_rows(FILE *out, const struct label *label, struct extent x, struct extent y)
{
	int top = extent_middle(y) - (int)label->count * TEXT_ROW_HEIGHT / 2;
	for (size_t i = 0; i < label->count; i++)
		html_write(out, "<text class=\"%s\" x=\"%d\" y=\"%d\">%s</text>",
		           i < label->title_rows ? "name" : "place", extent_middle(x),
		           top + (int)i * TEXT_ROW_HEIGHT + BASELINE, label->rows[i]);
}

static void write_box(struct article *article, const struct layout *layout, const struct box *box)
{
	static const char *const classes[] = {
		[NODE_THREADS] = "thread", [NODE_AWAITED] = "awaited", [NODE_STRANGER] = "stranger"};
	FILE *out = article->out;
	const struct graph_node *node = box->node;
	struct label label = label_of(node, &article->page.outline.arena);
	struct extent x = layout_extent(layout, box, AXIS_X), y = layout_extent(layout, box, AXIS_Y);
	const char *stack = node->kind == NODE_THREADS ? article_stack_of(article, node->thread) : NULL;

	if (stack)
		html_write(out, "<a href=\"#%s\">", stack);
	html_write(out, "<g class=\"node %s%s\"><title>%s</title>", classes[node->kind],
	           standing_class(node->standing), node->lines[0] ?: "");
	html_write(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"%d\"/>", x.start, y.start,
	           x.size, y.size,
	           node->kind == NODE_AWAITED ? MIN(AWAITED_CORNER, y.size / 2) : THREAD_CORNER);
	write_rows(out, &label, x, y);
	fputs(stack ? "</g></a>\n" : "</g>\n", out);
}

static void write_arrow(FILE *out, const struct route *route)
{
	const int *from = route->from, *to = route->to;
	int head = route->direction * ARROW_LENGTH;
	if (route->along == AXIS_X) {
		html_write(out, "<path d=\"M%d %dH%dV%dH%d\"/>", from[AXIS_X], from[AXIS_Y], route->turn,
		           to[AXIS_Y], to[AXIS_X] - head);
		html_write(out, "<path class=\"head\" d=\"M%d %dl%d %dv%dz\"/>", to[AXIS_X], to[AXIS_Y],
		           -head, -ARROW_HALF_WIDTH, 2 * ARROW_HALF_WIDTH);
	} else {
		html_write(out, "<path d=\"M%d %dV%dH%dV%d\"/>", from[AXIS_X], from[AXIS_Y], route->turn,
		           to[AXIS_X], to[AXIS_Y] - head);
		html_write(out, "<path class=\"head\" d=\"M%d %dl%d %dh%dz\"/>", to[AXIS_X], to[AXIS_Y],
		           -ARROW_HALF_WIDTH, -head, 2 * ARROW_HALF_WIDTH);
	}
}

/* Beside the edge's first stretch, which it shares with no other. */
static void write_words(FILE *out, const struct box *box, const struct route *route)
{
	const struct graph_edge *edge = &box->node->edge;
	int height = (edge->inferred ? 2 : 1) * BASELINE,
	    middle = (route->from[route->along] + route->turn) / 2;
	int x = route->from[AXIS_X] + WORDS_GAP, top = middle - height / 2;
	const char *anchor = "start";
	if (route->along == AXIS_X) {
		bool is_way_back = box->to->to == box && route->direction < 0;
		x = middle;
		top = route->from[AXIS_Y] + (is_way_back ? WORDS_GAP / 2 : -WORDS_GAP - height);
		anchor = "middle";
	}
	html_write(out, "<text text-anchor=\"%s\" x=\"%d\" y=\"%d\">%s</text>", anchor, x, top + BASELINE,
	           edge->words);
	if (edge->inferred)
		html_write(out, "<text text-anchor=\"%s\" x=\"%d\" y=\"%d\">" INFERRED_WORDS "</text>",
		           anchor, x, top + 2 * BASELINE);
}

static void write_edge(FILE *out, const struct layout *layout, const struct picture *picture,
                       const struct box *box)
{
	const struct graph_edge *edge = &box->node->edge;
	struct route route = layout_route(layout, picture, box);
	html_write(out, "<g class=\"edge%s%s\">", edge->at_fault ? " fault" : "",
	           edge->inferred ? " inferred" : "");
	write_arrow(out, &route);
	write_words(out, box, &route);
	fputs("</g>\n", out);
}

/* A picture shrinks to fit the screen only while it can be read; page.css has how far for each class. */
static const char *width_class(int width)
{
	if (width <= 600)
		return "narrow";
	if (width <= 1000)
		return "medium";
	return width <= 1600 ? "wide" : "vast";
}

static void write_picture(struct article *article, const struct picture *picture)
{
	struct layout layout = layout_of(picture, &article->page.outline.arena);
	int width = layout.size[AXIS_X], height = layout.size[AXIS_Y];
	html_write(article->out,
	           "<div class=\"picture\"><svg class=\"%s\" role=\"group\" aria-label=\"%s\" "
	           "width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n",
	           width_class(width), picture->is_cycle ? "A cycle of waits" : "A chain of waits", width,
	           height, width, height);
	FOREACH (box, picture->boxes) {
		write_box(article, &layout, *box);
		if ((*box)->to)
			write_edge(article->out, &layout, picture, *box);
	}
	fputs("</svg></div>\n", article->out);
}

void write_graph(struct article *article)
{
	struct outline *outline = &article->page.outline;
	_cleanup_(vector_done) struct wait_graph graph = wait_graph_of(outline);
	_cleanup_(pictures_done) struct pictures pictures = pictures_of(&graph, &outline->arena);
	if (!pictures.all.count)
		return;
	article_begin_section(article, "graph", "Who waits for whom");
	fputs("<div class=\"card\">\n", article->out);
	FOREACH (picture, pictures.all)
		write_picture(article, picture);
	fputs("</div>\n<p class=\"aside\">", article->out);
	if (pictures.left_out)
		html_write(article->out, "--format=dot draws %s. ",
		           text_count(&outline->arena, pictures.left_out, "more chain"));
	if (outline->report->findings.count)
		fputs("Threads at fault are red, and those blocked behind them yellow. ", article->out);
	fputs(outline->options->thread ? "Only the selected threads lead to a stack."
	                               : "Each thread leads to its stack.",
	      article->out);
	fputs("</p>\n</section>\n", article->out);
}
