/* Splits the wait graph into pictures, and gives each node a place in its picture's grid. No node has two
 * edges, so a picture is a tree or a cycle with trees on it, and no edges need to cross. A tree flows
 * down to its root. A cycle runs clockwise through two columns, and its trees flow in from the sides. */
#pragma once

#include "report/wait-graph.h"

enum axis {
	AXIS_X,
	AXIS_Y,
	AXES,
};

/* Columns or rows. */
struct span {
	int first, count;
};

struct box {
	const struct graph_node
		*node; /* the graph's, or one that stands for those that there is no room for */
	const struct box *to;
	struct span cells[AXES];
};

struct picture {
	VECTOR(struct box *) boxes;
	bool is_cycle;
	int size[AXES]; /* in cells */
};

struct pictures {
	VECTOR(struct picture) all;
	size_t left_out;
};

/* Only what has an edge is drawn. The boxes live in the arena. */
struct pictures pictures_of(const struct wait_graph *graph, struct arena *arena);
void pictures_done(struct pictures *pictures);
