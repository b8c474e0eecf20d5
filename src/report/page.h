/* A text report being written. Every string goes out through page_put, which makes it harmless. */
#pragma once

#include "report/phrases.h"

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_GRAVE,
	STYLE_CAUTION,
	STYLE_GOOD,
	STYLE_LOCK,
};

/* Writes a page's lines for something other than a terminal, and makes them harmless in its own way. */
struct ink {
	void (*put)(struct ink *ink, enum style style, const char *text);
	void (*pad)(struct ink *ink, size_t columns);
	void (*end_line)(struct ink *ink);
};

struct page {
	struct outline outline;
	FILE *out;
	struct ink *ink; /* NULL for a terminal */
	size_t column;
};

void page_put(struct page *page, enum style style, const char *text);
#define page_printf(page, style, ...) page_put(page, style, arena_printf(&(page)->outline.arena, __VA_ARGS__))
/* Spaces up to that column, and at least one. */
void page_pad(struct page *page, size_t column);
void page_end_line(struct page *page);
/* Puts prose from the current column on, wrapped to that column, and ends the line. */
void page_wrap(struct page *page, enum style style, const char *text);

/* The columns that a terminal gives the text, once it is escaped. */
size_t text_width(const char *text);
size_t character_width(uint32_t c);

void print_verdict(struct page *page);
void print_threads(struct page *page);
/* A group's one line that says who does what, and its frames with a crash's registers. */
void print_group_title(struct page *page, const struct thread_group *group);
void print_group_stack(struct page *page, const struct thread_group *group);
