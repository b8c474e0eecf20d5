/* Chooses the nodes and edges of the wait graph, for every format that draws it. A thread points at what it
 * waits for, and that at its owner, so no node has more than one edge. */
#pragma once

#include "report/outline.h"

#define NODE_LINES 3

enum node_kind {
	NODE_THREADS,  /* one thread, or several that do the same */
	NODE_AWAITED,  /* a lock, a socket, a future */
	NODE_STRANGER, /* an owner that is not among the report's threads */
};

struct graph_edge {
	struct graph_node *to; /* NULL if the chain ends here */
	const char *words;     /* never a target's */
	bool inferred;
	bool at_fault;
};

struct graph_node {
	enum node_kind kind;
	size_t index;                  /* among the graph's nodes */
	const char *lines[NODE_LINES]; /* each may be NULL or empty */
	enum standing standing;        /* of its threads, or of the first that waits for it */
	const struct thread *thread;   /* its first, or else the first that waits for it */
	size_t thread_count;           /* 0 unless it is of NODE_THREADS */
	struct graph_edge edge;
};
VECTOR_TYPE(wait_graph, struct graph_node *);

/* The outline must be grouped. The nodes of findings come first. The caller frees the vector; the nodes live
 * in the outline's arena. */
struct wait_graph wait_graph_of(struct outline *outline);
