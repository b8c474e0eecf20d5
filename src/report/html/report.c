/* One report as an <article>. */
#include "report/details.h"
#include "report/formats.h"
#include "report/html/markup.h"
#include "report/html/sections.h"

static void write_detail_lines(FILE *out, const struct detail_lines *lines)
{
	FOREACH (line, *lines) {
		if (line->label)
			html_write(out, "<dt>%s</dt>", line->label);
		html_write(out, "<dd>%s</dd>\n", line->text);
	}
}

static void write_details(struct article *article)
{
	_cleanup_(vector_done) struct detail_lines details = details_of(&article->page.outline);
	_cleanup_(vector_done) struct detail_lines build_ids = details_build_ids(&article->page.outline);
	if (!details.count && !build_ids.count)
		return;
	article_begin_section(article, "details", "Details");
	fputs("<dl class=\"card\">\n", article->out);
	write_detail_lines(article->out, &details);
	write_detail_lines(article->out, &build_ids);
	fputs("</dl>\n</section>\n", article->out);
}

static void write_recovery(struct article *article)
{
	const char *headline = phrase_headline(&article->page.outline);
	int word = strcspn(headline, " ");
	html_write(article->out,
	           "<div class=\"card finding good\">\n<h1><strong>%s</strong>%s</h1>\n</div>\n",
	           arena_strndup(&article->page.outline.arena, headline, word), headline + word);
}

static void write_filter(struct article *article)
{
	const struct outline *outline = &article->page.outline;
	size_t selected = 0;
	FOREACH (group, outline->groups)
		selected += (*group)->members.count;
	html_write(
		article->out,
		"<p class=\"aside selection\"><code>--thread=%s</code> selects %zu of %zu threads. The verdict and the pools "
		"cover all; the graph has the selected ones and all that they wait for.</p>\n",
		outline->options->thread, selected, outline->report->threads.count);
}

void render_html(const struct report *report, const struct render_options *options, FILE *out)
{
	_cleanup_(article_done) struct article article;
	article_init(&article, report, options, out);
	html_write(out, "<article id=\"%s\">\n", article.id);
	if (report->recovered)
		write_recovery(&article);
	else
		write_findings(&article);
	if (options->note)
		html_write(out, "<p class=\"aside\">%s</p>\n", options->note);
	if (!report->recovered) {
		if (options->thread)
			write_filter(&article);
		write_graph(&article);
		write_pools(&article);
		write_threads(&article);
		write_details(&article);
	}
	fputs("</article>\n", out);
}
