#include "report/html/labels.h"

#include "base/text.h"
#include "base/utf8.h"
#include "report/page.h"

#define COLUMNS_MAX 32
/* So few more columns are not worth a row of their own. */
#define OVERHANG 3
/* A row that ends at a space must have this many, or it had better end inside the next word. */
#define COLUMNS_MIN 5

/* The bytes that fit into so many columns. */
static size_t length_within(const char *text, size_t columns)
{
	size_t length = 0, total = strlen(text);
	for (size_t used = 0; length < total;) {
		uint32_t character;
		size_t size = utf8_decode(text + length, total - length, &character);
		used += character_width(character);
		if (used > columns)
			break;
		length += size;
	}
	return length;
}

/* Up to the last space that fits, or else the last punctuation. */
static size_t row_length(const char *text)
{
	if (text_width(text) <= COLUMNS_MAX + OVERHANG)
		return strlen(text);
	size_t room = length_within(text, COLUMNS_MAX);
	for (size_t length = room; length >= COLUMNS_MIN; length--)
		if (text[length] == ' ')
			return length;
	for (size_t length = room; length >= COLUMNS_MIN; length--)
		if (strchr(".:$/_-", text[length - 1]))
			return length;
	return room;
}

static void add_line(struct label *label, const char *line, struct arena *arena)
{
	_cleanup_(freep) char *escaped = printable(text_clip(arena, line, 4 * ROWS_A_LINE * COLUMNS_MAX));
	const char *text = escaped;
	for (int rows = 1; *text && rows <= ROWS_A_LINE; rows++) {
		size_t length = row_length(text);
		bool is_cut = rows == ROWS_A_LINE && text[length];
		if (is_cut)
			length = length_within(text, COLUMNS_MAX - strlen("..."));
		const char *row = arena_printf(arena, "%.*s%s", (int)length, text, is_cut ? "..." : "");
		label->rows[label->count++] = row;
		label->columns = MAX(label->columns, text_width(row));
		text += length + (text[length] == ' ');
	}
}

struct label label_of(const struct graph_node *node, struct arena *arena)
{
	struct label label = {0};
	for (size_t i = 0; i < NODE_LINES; i++) {
		add_line(&label, node->lines[i] ?: "", arena);
		if (i == 0)
			label.title_rows = label.count;
	}
	return label;
}
