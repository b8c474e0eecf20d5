/* From a picture's grid to pixels. Labels are set in a monospaced font, so their size is known without one.
 */
#pragma once

#include "report/html/labels.h"
#include "report/html/pictures.h"

/* For the font sizes in page.css. */
#define TEXT_ROW_HEIGHT 16

/* The second row of an edge's words. */
#define INFERRED_WORDS "(inferred)"

struct extent {
	int start, size;
};

struct layout {
	struct extent *cells[AXES]; /* of each column and each row */
	int size[AXES];
};

struct layout layout_of(const struct picture *picture, struct arena *arena);
struct extent layout_extent(const struct layout *layout, const struct box *box, enum axis axis);

static inline int extent_middle(struct extent extent)
{
	return extent.start + extent.size / 2;
}

/* An edge leaves its box along one axis, steps across just before its end, and goes on along that axis. */
struct route {
	enum axis along;
	int direction; /* 1 or -1 */
	int from[AXES], to[AXES];
	int turn; /* where it steps across */
};

struct route layout_route(const struct layout *layout, const struct picture *picture, const struct box *from);
