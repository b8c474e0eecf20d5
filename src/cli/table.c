#include "cli/table.h"

#include "base/text.h"
#include "base/utf8.h"
#include "cli/pager.h"
#include "report/json-write.h"
#include "report/page.h"

/* One long name overflows its column rather than widen every row. */
#define COLUMN_WIDTH_MAX 48
#define LEFT_OUT SIZE_MAX
#define EMPTY_CELL "-"

void table_done(struct table *table)
{
	free(table->cells.items);
	arena_done(&table->arena);
}

void table_add(struct table *table, const char *text)
{
	VECTOR_ADD(&table->cells, text && *text ? text : EMPTY_CELL);
}

static void print_row(const char *const *cells, const size_t *widths, size_t columns)
{
	int padding = 0;
	for (size_t i = 0; i < columns; i++) {
		if (widths[i] == LEFT_OUT)
			continue;
		printf("%*s", padding, "");
		fputs_printable(cells[i], stdout);
		padding = (int)(widths[i] - MIN(widths[i], text_width(cells[i])) + 2);
	}
}

static size_t column_width(const struct table *table, size_t column, size_t columns, bool legend)
{
	size_t width = legend ? strlen(table->titles[column]) : 0;
	bool is_empty = true;
	for (size_t i = column; i < table->cells.count; i += columns) {
		width = MAX(width, MIN(text_width(table->cells.items[i]), COLUMN_WIDTH_MAX));
		is_empty &= streq(table->cells.items[i], EMPTY_CELL);
	}
	return is_empty && streq(table->titles[column], table->optional) ? LEFT_OUT : width;
}

void table_print(const struct table *table, const struct output_options *output, bool legend)
{
	size_t columns = 0;
	while (table->titles[columns])
		columns++;
	if (!table->cells.count || !columns)
		return;

	_cleanup_(freep) size_t *widths = xcalloc(columns, sizeof(*widths));
	for (size_t i = 0; i < columns; i++)
		widths[i] = column_width(table, i, columns, legend);

	pager_open(output);
	if (legend) {
		fputs(output->render.colour ? "\033[1m" : "", stdout);
		print_row(table->titles, widths, columns);
		puts(output->render.colour ? "\033[0m" : "");
	}
	for (size_t i = 0; i < table->cells.count; i += columns) {
		print_row(table->cells.items + i, widths, columns);
		putchar('\n');
	}
}

void print_json_row(json_object *object, const struct output_options *output)
{
	pager_open(output);
	json_write(object, stdout);
	putchar('\n');
	json_object_put(object);
}
