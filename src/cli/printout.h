/* Puts the rendered reports of one run on stdout, and its errors on stderr. Reports go out as they come,
 * unless the format's opening sums them up. */
#pragma once

#include "cli/options.h"

struct printout {
	struct output_options *output;
	FILE *held; /* the reports that wait for the opening, or NULL */
	bool has_reports;
	struct run_title title; /* the gravest so far */
	VECTOR(const char *) errors;
	struct arena arena;
};

/* This and printout_end log why they fail. */
bool printout_begin(struct printout *printout, struct output_options *output);
void printout_add(struct printout *printout, FILE *rendered, const struct run_title *title);
void printout_error(struct printout *printout, const char *message);
/* Also frees it. */
bool printout_end(struct printout *printout);
