#include "report/html/pictures.h"

#include "base/text.h"

/* Beyond these a picture could not be read, so one box stands for the rest. */
#define PICTURES_MAX 8
#define BOXES_MAX 60
#define FEEDERS_MAX 4
#define CYCLE_BOXES_MAX 24
#define TREE_DEPTH_MAX 12
#define SIDE_TREE_DEPTH_MAX 3

/* A node's surroundings. Its feeders are the nodes that point at it, but for the one before it in a cycle. */
struct links {
	const struct graph_node *first_feeder, *next_feeder;
	size_t unsettled_feeders; /* in the end, only a node of a cycle has one */
	size_t threads;           /* its own, and those behind its feeders */
	bool is_pictured;
};

struct planner {
	struct arena *arena;
	struct links *links; /* by a node's index */
	struct picture *picture;
};

/* Which way a tree grows from its root. */
struct growth {
	enum axis along, across;
	int step, depth_max;
};

static struct links *links_of(const struct planner *planner, const struct graph_node *node)
{
	return &planner->links[node->index];
}

static bool is_in_cycle(const struct planner *planner, const struct graph_node *node)
{
	return links_of(planner, node)->unsettled_feeders > 0;
}

/* Peels the trees from their leaves on, which leaves the cycles. */
static void count_threads(struct planner *planner, const struct wait_graph *graph)
{
	_cleanup_(vector_done) struct wait_graph settled = {0};
	FOREACH (node, *graph) {
		links_of(planner, *node)->threads = (*node)->thread_count;
		if ((*node)->edge.to)
			links_of(planner, (*node)->edge.to)->unsettled_feeders++;
	}
	FOREACH (node, *graph)
		if (!links_of(planner, *node)->unsettled_feeders)
			VECTOR_ADD(&settled, *node);
	for (size_t i = 0; i < settled.count; i++) {
		struct graph_node *to = settled.items[i]->edge.to;
		if (!to)
			continue;
		links_of(planner, to)->threads += links_of(planner, settled.items[i])->threads;
		if (!--links_of(planner, to)->unsettled_feeders)
			VECTOR_ADD(&settled, to);
	}
}

static void link_feeders(struct planner *planner, const struct wait_graph *graph)
{
	for (size_t i = graph->count; i > 0; i--) {
		const struct graph_node *node = graph->items[i - 1];
		if (node->edge.to && !is_in_cycle(planner, node))
			links_of(planner, node)->next_feeder =
				TAKE(links_of(planner, node->edge.to)->first_feeder, node);
	}
}

static struct box *add_box(struct planner *planner, const struct graph_node *node)
{
	struct box *box = ARENA_NEW(planner->arena, struct box);
	box->node = node;
	VECTOR_ADD(&planner->picture->boxes, box);
	return box;
}

/* `first` is the first of the nodes that it stands for. */
static const struct graph_node *stand_in(struct planner *planner, const struct graph_node *first,
                                         size_t threads)
{
	struct graph_node *node = ARENA_NEW(planner->arena, struct graph_node);
	*node = (struct graph_node){
		.kind = NODE_THREADS,
		.lines = {text_count(planner->arena, threads, "more thread")},
		.standing = first->standing,
		.thread = first->thread,
		.thread_count = threads,
		.edge = {.words = threads == 1 ? "waits" : "wait", .at_fault = first->edge.at_fault},
	};
	return node;
}

static size_t threads_from(const struct planner *planner, const struct graph_node *feeder)
{
	size_t threads = 0;
	for (; feeder; feeder = links_of(planner, feeder)->next_feeder)
		threads += links_of(planner, feeder)->threads;
	return threads;
}

/* Places all that is behind a box, in the lanes from the box's own on. Returns how many lanes that takes. */
static int place_feeders(struct planner *planner, const struct box *box, const struct growth *growth,
                         int depth)
{
	int lanes = 0, placed = 0;
	const struct graph_node *feeder = links_of(planner, box->node)->first_feeder;
	for (bool has_room = true; feeder && has_room; feeder = links_of(planner, feeder)->next_feeder) {
		const struct links *links = links_of(planner, feeder);
		bool is_last_lane = ++placed == FEEDERS_MAX;
		bool is_last_step = depth == growth->depth_max || planner->picture->boxes.count >= BOXES_MAX;
		has_room = !(is_last_lane && links->next_feeder) &&
		           !(is_last_step && (links->first_feeder || links->next_feeder));

		struct box *own =
			add_box(planner,
		                has_room ? feeder : stand_in(planner, feeder, threads_from(planner, feeder)));
		own->to = box;
		own->cells[growth->along] = (struct span){box->cells[growth->along].first + growth->step, 1};
		own->cells[growth->across] = (struct span){box->cells[growth->across].first + lanes, 1};
		if (has_room)
			own->cells[growth->across].count = place_feeders(planner, own, growth, depth + 1);
		lanes += own->cells[growth->across].count;
	}
	return MAX(lanes, 1);
}

static void place_tree(struct planner *planner, const struct graph_node *root)
{
	static const struct growth upwards = {AXIS_Y, AXIS_X, -1, TREE_DEPTH_MAX};
	struct box *box = add_box(planner, root);
	box->cells[AXIS_Y].count = 1;
	box->cells[AXIS_X].count = place_feeders(planner, box, &upwards, 1);
}

/* Adds the cycle's boxes, in its order. Returns the one that stands for the rest of a long one, or NULL. */
static const struct box *add_cycle(struct planner *planner, const struct graph_node *start)
{
	size_t length = 1, threads_left = 0;
	for (const struct graph_node *node = start->edge.to; node != start; node = node->edge.to)
		length++;
	size_t shown = length <= CYCLE_BOXES_MAX ? length : CYCLE_BOXES_MAX - 2;
	const struct graph_node *next = start;
	for (size_t i = 0; i < shown; i++, next = next->edge.to)
		add_box(planner, next);
	for (const struct graph_node *node = next; node != start; node = node->edge.to)
		threads_left += links_of(planner, node)->threads;
	return next == start ? NULL : add_box(planner, stand_in(planner, next, threads_left));
}

static void place_cycle(struct planner *planner, const struct graph_node *start)
{
	static const struct growth outwards[] = {{AXIS_X, AXIS_Y, -1, SIDE_TREE_DEPTH_MAX},
	                                         {AXIS_X, AXIS_Y, 1, SIDE_TREE_DEPTH_MAX}};
	const struct box *rest = add_cycle(planner, start);
	size_t count = planner->picture->boxes.count, levels = (count + 1) / 2;
	struct box **cycle = arena_copy(planner->arena, planner->picture->boxes.items, count, sizeof(*cycle));
	for (size_t i = 0; i < count; i++)
		cycle[i]->to = cycle[(i + 1) % count];

	for (size_t level = 0, row = 0; level < levels; level++) {
		size_t left = level ? 2 * levels - level : 0;
		struct box *sides[] = {left < count ? cycle[left] : NULL, cycle[level + 1]};
		int rows = 1;
		for (int column = 0; column < 2; column++) {
			if (!sides[column])
				continue;
			sides[column]->cells[AXIS_X] = (struct span){column, 1};
			sides[column]->cells[AXIS_Y].first = row;
			int taken = sides[column] == rest
			                    ? 1
			                    : place_feeders(planner, sides[column], &outwards[column], 1);
			rows = MAX(rows, taken);
		}
		for (int column = 0; column < 2; column++)
			if (sides[column])
				sides[column]->cells[AXIS_Y].count = rows;
		row += rows;
	}
}

static void start_cells_at_zero(struct picture *picture, enum axis axis)
{
	int lowest = 0;
	FOREACH (box, picture->boxes)
		lowest = MIN(lowest, (*box)->cells[axis].first);
	FOREACH (box, picture->boxes) {
		struct span *cells = &(*box)->cells[axis];
		cells->first -= lowest;
		picture->size[axis] = MAX(picture->size[axis], cells->first + cells->count);
	}
}

/* The root that a node leads to, or where it enters a cycle. NULL if an earlier node has led there. */
static const struct graph_node *find_new_end(struct planner *planner, const struct graph_node *node)
{
	const struct graph_node *end = NULL;
	for (; node && !TAKE(links_of(planner, node)->is_pictured, true); node = node->edge.to)
		if (!end && (!node->edge.to || is_in_cycle(planner, node)))
			end = node;
	return end;
}

struct pictures pictures_of(const struct wait_graph *graph, struct arena *arena)
{
	struct planner planner = {arena, arena_alloc(arena, graph->count, sizeof(struct links))};
	count_threads(&planner, graph);
	link_feeders(&planner, graph);

	struct pictures pictures = {0};
	FOREACH (node, *graph) {
		const struct graph_node *end = (*node)->edge.to ? find_new_end(&planner, *node) : NULL;
		if (!end)
			continue;
		if (pictures.all.count == PICTURES_MAX) {
			pictures.left_out++;
			continue;
		}
		planner.picture =
			VECTOR_ADD(&pictures.all, (struct picture){.is_cycle = is_in_cycle(&planner, end)});
		if (planner.picture->is_cycle)
			place_cycle(&planner, end);
		else
			place_tree(&planner, end);
		start_cells_at_zero(planner.picture, AXIS_X);
		start_cells_at_zero(planner.picture, AXIS_Y);
	}
	return pictures;
}

void pictures_done(struct pictures *pictures)
{
	FOREACH (picture, pictures->all)
		free(picture->boxes.items);
	free(pictures->all.items);
}
