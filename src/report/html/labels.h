/* Breaks a node's text into rows, since SVG wraps nothing. */
#pragma once

#include "report/wait-graph.h"

#define ROWS_A_LINE 3

struct label {
	const char *rows[NODE_LINES * ROWS_A_LINE];
	size_t count;
	size_t title_rows; /* those of the node's first line */
	size_t columns;    /* of the widest */
};

struct label label_of(const struct graph_node *node, struct arena *arena);
