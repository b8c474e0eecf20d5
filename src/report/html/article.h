/* One report on the page, as it is being written, and the links between its parts. */
#pragma once

#include "report/page.h"

struct article {
	struct page page; /* has the outline, and prints the stacks */
	FILE *out;
	const char *id;    /* begins every id in it */
	struct map groups; /* from a thread's address to the index of its group */
};

void article_init(struct article *article, const struct report *report, const struct render_options *options,
                  FILE *out);
void article_done(struct article *article);

const char *article_stack_id(struct article *article, size_t group_index);
/* NULL if the thread is, or if its stack is not on the page. */
const char *article_stack_of(struct article *article, const struct thread *thread);
/* Writes the text, as a link to the thread's stack if that is on the page. */
void article_link(struct article *article, const struct thread *thread, const char *text);
/* NULL unless it is a thread of the report. */
const struct thread *article_owner(const struct article *article, const struct wait *wait);

/* Opens a <section> with that class and id, and writes its heading. */
void article_begin_section(struct article *article, const char *name, const char *heading);
