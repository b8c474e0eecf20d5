/* What a bug report needs to name: the host, the runtimes, how the report was taken, and the binaries. */
#pragma once

#include "report/outline.h"

struct detail_line {
	const char *label, *text;
};
VECTOR_TYPE(detail_lines, struct detail_line);

/* The caller frees each vector; the text lives in the outline's arena. */
struct detail_lines details_of(struct outline *outline);
/* Those of the libraries in the outline's groups; in a brief report, only where an offset needs one. Only the
 * first has a label. */
struct detail_lines details_build_ids(struct outline *outline);
