/* The table of pools. It joins the figures that were read from the heap with what the workers are doing; a
 * report may have either without the other. */
#include "base/hash.h"
#include "base/text.h"
#include "report/html/markup.h"
#include "report/html/sections.h"
#include "report/html/states.h"

#define ROWS_MAX 40
#define NAME_LENGTH_MAX 100
#define BAR_WIDTH 1000

/* The pools of one kind and name. A thread names its pool and no more, so namesakes cannot be told apart. */
struct pool_row {
	struct pool_figures sum;
	size_t pools_read;
	size_t idle, busy, blocked;   /* its workers */
	const struct thread *example; /* the worker in the gravest state */
	enum thread_state example_state;
};

struct pool_table {
	struct map by_name;
	VECTOR(struct pool_row *) rows;
};

static struct pool_row *row_for(struct pool_table *table, enum pool_kind kind, const char *name)
{
	struct pool_row *row;
	uint64_t key =
		hash_string(hash_number(HASH_START, pool_runs_tasks(kind) ? POOL_EXECUTOR : kind), name);
	if (!MAP_RECALL(&table->by_name, key, row)) {
		row->sum = (struct pool_figures){.kind = kind, .name = name ?: "(no name)"};
		VECTOR_ADD(&table->rows, row);
	}
	return row;
}

static void add_figures(struct pool_table *table, const struct pool_figures *pool)
{
	struct pool_row *row = row_for(table, pool->kind, pool->name ?: pool->type);
	bool is_limited = pool->limit && (!row->pools_read || row->sum.limit);
	row->pools_read++;
	row->sum.type = pool->type;
	row->sum.limit = is_limited ? row->sum.limit + pool->limit : 0;
	row->sum.size += pool->size;
	row->sum.busy += pool->busy;
	row->sum.queued += pool->queued;
	row->sum.waiting += pool->waiting;
}

static void add_worker(struct pool_table *table, const struct thread *thread, enum thread_state state)
{
	struct pool_row *row = row_for(table, POOL_EXECUTOR, thread->pool);
	if (state == THREAD_AT_FAULT || state == THREAD_BLOCKED)
		row->blocked++;
	else if (state == THREAD_IDLE || state == THREAD_HOUSEKEEPING)
		row->idle++;
	else
		row->busy++;
	if (!row->example || state < row->example_state) {
		row->example = thread;
		row->example_state = state;
	}
}

/* `label` is for a narrow screen, which has no room for the table's head. */
static void write_figure(FILE *out, const char *label, bool is_known, uint64_t number, const char *class)
{
	if (is_known)
		html_write(out, "<td data-label=\"%s\" class=\"%s\">%ju</td>", label,
		           number ? class : "faint", (uintmax_t)number);
	else
		html_write(out, "<td data-label=\"%s\" class=\"faint\">&ndash;</td>", label);
}

static void write_bar(FILE *out, uint64_t blocked, uint64_t busy, uint64_t whole)
{
	double scale = (double)BAR_WIDTH / (double)MAX(MAX(whole, blocked), MAX(busy, 1));
	int blocked_width = (int)(scale * (double)blocked), busy_width = (int)(scale * (double)busy);
	html_write(
		out,
		"<td class=\"bar\"><svg viewBox=\"0 0 %d 1\" preserveAspectRatio=\"none\" aria-hidden=\"true\">"
		"<rect class=\"blocked\" width=\"%d\" height=\"1\"/>"
		"<rect class=\"busy\" x=\"%d\" width=\"%d\" height=\"1\"/></svg></td>",
		BAR_WIDTH, blocked_width, blocked_width, busy_width);
}

static void write_name(struct article *article, const struct pool_row *row)
{
	struct arena *arena = &article->page.outline.arena;
	fputs("<th scope=\"row\">", article->out);
	article_link(article, row->example, text_clip(arena, row->sum.name, NAME_LENGTH_MAX));
	const char *type = text_clip(arena, row->sum.type ?: "", NAME_LENGTH_MAX);
	if (row->pools_read > 1)
		html_write(article->out, " <small>%s, %zu together</small>", type, row->pools_read);
	else if (*type && !streq(row->sum.type, row->sum.name))
		html_write(article->out, " <small>%s</small>", type);
	fputs("</th>", article->out);
}

static void write_row(struct article *article, const struct pool_row *row)
{
	FILE *out = article->out;
	const struct pool_figures *sum = &row->sum;
	bool runs_tasks = pool_runs_tasks(sum->kind), is_queue = sum->kind == POOL_QUEUE;
	uint64_t size = MAX(sum->size, row->idle + row->busy + row->blocked);
	uint64_t busy = row->example ? row->busy + row->blocked : sum->busy;
	uint64_t idle = row->example ? row->idle : size - MIN(size, busy);

	fputs("<tr>", out);
	write_name(article, row);
	write_bar(out, row->blocked, is_queue ? size : busy - row->blocked,
	          is_queue ? MAX(sum->limit, size) : size);
	write_figure(out, "Size", true, size, "plain");
	write_figure(out, "Limit", sum->limit, sum->limit, "plain");
	write_figure(out, "Idle", !is_queue, idle, "plain");
	write_figure(out, "Busy", !is_queue, busy, "plain");
	write_figure(out, "Blocked", row->example, row->blocked, "grave");
	write_figure(out, "Queued", row->pools_read && runs_tasks, sum->queued, "caution");
	write_figure(out, "Waiters", row->pools_read, sum->waiting, "caution");
	fputs("</tr>\n", out);
}

static void write_table(struct article *article, const struct pool_table *table)
{
	struct outline *outline = &article->page.outline;
	size_t shown = outline_quota(outline, table->rows.count, ROWS_MAX);
	article_begin_section(article, "pools", "Pools");
	fputs("<div class=\"card\"><table>\n<thead><tr><th>Pool</th><th>Use</th><th>Size</th><th>Limit</th><th>Idle</th>"
	      "<th>Busy</th><th>Of these blocked</th><th>Queued</th><th>Waiters</th></tr></thead>\n<tbody>\n",
	      article->out);
	for (size_t i = 0; i < shown; i++)
		write_row(article, table->rows.items[i]);
	fputs("</tbody>\n</table></div>\n<p class=\"aside\">", article->out);
	if (shown < table->rows.count)
		html_write(article->out, "--all lists %zu more. ", table->rows.count - shown);
	fputs("Busy workers have a task; the blocked among them are in a finding or wait for a lock. "
	      "What a pool has lent counts as busy. "
	      "Tasks are queued; waiters are threads that want an object or room.</p>\n</section>\n",
	      article->out);
}

void write_pools(struct article *article)
{
	const struct outline *outline = &article->page.outline;
	struct pool_table table = {0};
	FOREACH (pool, outline->report->pools)
		add_figures(&table, pool);
	FOREACH (thread, outline->report->threads)
		if (thread->pool)
			add_worker(&table, thread, state_of(outline, thread));
	if (table.rows.count)
		write_table(article, &table);
	free(table.rows.items);
	map_done(&table.by_name);
}
