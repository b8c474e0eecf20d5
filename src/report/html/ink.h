/* Turns the lines that the text report prints into elements. */
#pragma once

#include "report/page.h"

struct html_ink {
	struct ink ink; /* first, since the page points to it */
	FILE *out;
	const char *line_tag;
	enum style base; /* the style that needs no element: the fewer there are, the sooner a page opens */
	enum style current; /* of the open element */
	bool in_line;
};

struct html_ink html_ink(FILE *out, const char *line_tag, enum style base);
