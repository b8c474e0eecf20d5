#include "cli/table.h"

#include "base/utf8.h"
#include "cli/pager.h"
#include "report/json-write.h"
#include "report/page.h"

/* One long name overflows its column rather than widen every row. */
#define COLUMN_WIDTH_MAX 48

void table_done(struct table *table)
{
	free(table->cells.items);
	arena_done(&table->arena);
}

void table_add(struct table *table, const char *text)
{
	VECTOR_ADD(&table->cells, text && *text ? text : "-");
}

static void print_row(const char *const *cells, const size_t *widths, size_t columns)
{
	for (size_t i = 0; i < columns; i++) {
		fputs_printable(cells[i], stdout);
		if (i + 1 < columns)
			printf("%*s", (int)(widths[i] - MIN(widths[i], text_width(cells[i])) + 2), "");
	}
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
		widths[i] = legend ? strlen(table->titles[i]) : 0;
	for (size_t i = 0; i < table->cells.count; i++)
		widths[i % columns] =
			MAX(widths[i % columns], MIN(text_width(table->cells.items[i]), COLUMN_WIDTH_MAX));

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
