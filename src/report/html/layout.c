#include "report/html/layout.h"

#define CHARACTER_WIDTH 7.3
#define BOX_WIDTH_MIN 120
#define BOX_PADDING_X 14
#define BOX_PADDING_Y 9
#define MARGIN 4
#define ROW_GAP 52
#define LANE_GAP 16
/* The end of an edge, after its turn. */
#define APPROACH 16
#define WORDS_PADDING 8
#define TWO_WAY_OFFSET 7

static int width_of(size_t columns)
{
	return (int)((double)columns * CHARACTER_WIDTH);
}

static bool leaves_sideways(const struct picture *picture, const struct box *box)
{
	return picture->is_cycle && box->cells[AXIS_X].first != box->to->cells[AXIS_X].first;
}

static int words_width(const struct graph_edge *edge)
{
	return width_of(MAX(strlen(edge->words), edge->inferred ? strlen(INFERRED_WORDS) : 0));
}

/* After that column: room for the words of the edges that cross there. */
static int column_gap(const struct picture *picture, int column)
{
	int gap = LANE_GAP;
	FOREACH (each, picture->boxes) {
		const struct box *box = *each;
		if (leaves_sideways(picture, box) &&
		    MIN(box->cells[AXIS_X].first, box->to->cells[AXIS_X].first) == column)
			gap = MAX(gap, words_width(&box->node->edge) + APPROACH + 2 * WORDS_PADDING);
	}
	return gap;
}

/* The words of an edge that leaves from its middle must not reach into the next column. */
static int box_width(const struct picture *picture, const struct box *box, const struct label *label)
{
	int width = MAX(BOX_WIDTH_MIN, width_of(label->columns) + 2 * BOX_PADDING_X);
	if (box->to && !leaves_sideways(picture, box))
		width = MAX(width, 2 * words_width(&box->node->edge));
	return width;
}

static void widen(struct layout *layout, const struct box *box, enum axis axis, int size)
{
	struct extent *cell = &layout->cells[axis][box->cells[axis].first];
	cell->size = MAX(cell->size, size);
}

static void line_up(struct layout *layout, const struct picture *picture, enum axis axis)
{
	int end = MARGIN;
	for (int i = 0; i < picture->size[axis]; i++) {
		if (i > 0)
			end += axis == AXIS_X ? column_gap(picture, i - 1) : ROW_GAP;
		layout->cells[axis][i].start = end;
		end += layout->cells[axis][i].size;
	}
	layout->size[axis] = end + MARGIN;
}

struct layout layout_of(const struct picture *picture, struct arena *arena)
{
	struct layout layout = {0};
	for (enum axis axis = 0; axis < AXES; axis++)
		layout.cells[axis] = arena_alloc(arena, picture->size[axis], sizeof(struct extent));
	FOREACH (box, picture->boxes) {
		struct label label = label_of((*box)->node, arena);
		widen(&layout, *box, AXIS_X, box_width(picture, *box, &label));
		widen(&layout, *box, AXIS_Y, (int)label.count * TEXT_ROW_HEIGHT + 2 * BOX_PADDING_Y);
	}
	line_up(&layout, picture, AXIS_X);
	line_up(&layout, picture, AXIS_Y);
	return layout;
}

/* A box has the size of its first cell, and lies in the middle of them all. */
struct extent layout_extent(const struct layout *layout, const struct box *box, enum axis axis)
{
	const struct extent *first = &layout->cells[axis][box->cells[axis].first];
	const struct extent *last = first + box->cells[axis].count - 1;
	return (struct extent){(first->start + last->start + last->size - first->size) / 2, first->size};
}

static int end_of(struct extent extent, int direction)
{
	return direction > 0 ? extent.start + extent.size : extent.start;
}

struct route layout_route(const struct layout *layout, const struct picture *picture, const struct box *from)
{
	const struct box *to = from->to;
	bool is_sideways = leaves_sideways(picture, from);
	enum axis along = is_sideways ? AXIS_X : AXIS_Y, across = is_sideways ? AXIS_Y : AXIS_X;
	struct route route = {along, to->cells[along].first > from->cells[along].first ? 1 : -1};
	route.from[along] = end_of(layout_extent(layout, from, along), route.direction);
	route.to[along] = end_of(layout_extent(layout, to, along), -route.direction);
	route.turn = route.to[along] - route.direction * APPROACH;

	/* A thread that waits for itself has two edges in one gap. */
	int offset = to->to == from ? -route.direction * TWO_WAY_OFFSET : 0;
	route.from[across] = extent_middle(layout_extent(layout, from, across)) + offset;
	route.to[across] = extent_middle(layout_extent(layout, to, across)) + offset;
	return route;
}
