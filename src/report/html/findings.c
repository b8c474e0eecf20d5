/* The verdict: a card for each finding, note and warning. */
#include "report/html/markup.h"
#include "report/html/sections.h"
#include "report/verdict.h"

/* More than the text has, but not so much that the graph is lost below it. */
static const struct verdict_room top_of_page = {
	.findings_in_full = 3,
	.findings = 12,
	.culprit_lines = 8,
	.blocked_lines = 4,
	.notes = 6,
	.warnings = 8,
	.prose_length = 2000,
	.general_advice = true,
};

static void write_wait_line(struct article *article, const struct wait_line *line)
{
	fputs("<li>", article->out);
	article_link(article, line->first, line->who);
	html_write(article->out, " <span class=\"lock\">%s</span>", line->activity);
	if (*line->relation)
		html_write(article->out, ", %s", line->relation);
	if (line->owner) {
		fputc(' ', article->out);
		article_link(article, article_owner(article, line->first->wait), line->owner);
	}
	fputs("</li>\n", article->out);
}

static void write_waits(struct article *article, const struct passage *passage, const char *class)
{
	if (!passage->lines.count && !passage->text)
		return;
	if (passage->label)
		html_write(article->out, "<p class=\"label\">%s</p>\n", passage->label);
	html_write(article->out, "<ul class=\"waits %s\">\n", class);
	FOREACH (line, passage->lines)
		write_wait_line(article, line);
	if (passage->text)
		html_write(article->out, "<li class=\"faint\">%s</li>\n", passage->text);
	fputs("</ul>\n", article->out);
}

/* The stack of the first thread that the passage is about, or NULL. */
static const char *stack_of(struct article *article, const struct passage *passage)
{
	if (!passage->threads || !passage->threads->count)
		return NULL;
	return article_stack_of(article, outline_thread(&article->page.outline, passage->threads->items[0]));
}

static void write_labelled(struct article *article, const struct passage *passage, const char *class)
{
	html_write(article->out, "<p class=\"labelled %s\"><span class=\"label\">%s</span> <span><bdi>",
	           class, passage->label);
	html_prose(article->out, passage->text);
	fputs("</bdi>", article->out);
	const char *stack = stack_of(article, passage);
	if (stack)
		html_write(article->out, " <a class=\"jump\" href=\"#%s\">Show the stack</a>", stack);
	fputs("</span></p>\n", article->out);
}

static void write_passage(struct article *article, const struct passage *passage, bool is_first)
{
	int level = is_first ? 1 : 2;
	switch (passage->kind) {
	case PASSAGE_GAP:
		break;
	case PASSAGE_HEADLINE:
		html_write(article->out, "<h%d><strong>%s</strong>%s</h%d>\n", level, passage->label,
		           passage->text, level);
		break;
	case PASSAGE_SUMMARY:
		fputs("<p class=\"summary\">", article->out);
		html_prose(article->out, passage->text);
		fputs("</p>\n", article->out);
		break;
	case PASSAGE_CULPRITS:
		write_waits(article, passage, "fault");
		break;
	case PASSAGE_BLOCKED:
		write_waits(article, passage, "blocked");
		break;
	case PASSAGE_FACT:
		write_labelled(article, passage, "fact");
		break;
	case PASSAGE_ADVICE:
		write_labelled(article, passage, "advice");
		break;
	case PASSAGE_PROSE:
	case PASSAGE_ALSO:
	case PASSAGE_NOTICE:
		write_labelled(article, passage, "prose");
		break;
	case PASSAGE_RULE:
		html_write(article->out, "<p class=\"aside\">%s: <code>%s</code></p>\n", passage->label,
		           passage->text);
		break;
	case PASSAGE_REST:
		html_write(article->out, "<p class=\"aside\">%s</p>\n", passage->text);
		break;
	}
}

/* The class of the card that the passage opens, or NULL if it belongs on the last one. */
static const char *card_of(const struct passage *passage)
{
	static const char *const findings[] = {[TONE_GOOD] = "finding good",
	                                       [TONE_CAUTION] = "finding caution",
	                                       [TONE_GRAVE] = "finding grave"};
	if (passage->kind == PASSAGE_HEADLINE)
		return findings[passage->tone];
	return passage->kind == PASSAGE_ALSO || passage->kind == PASSAGE_NOTICE ? "notice" : NULL;
}

void write_findings(struct article *article)
{
	_cleanup_(vector_done) struct passages passages =
		verdict_passages(&article->page.outline, &top_of_page);
	FOREACH (passage, passages) {
		bool is_first = passage == passages.items;
		const char *card = card_of(passage);
		if (card && !is_first)
			fputs("</div>\n", article->out);
		if (card)
			html_write(article->out, "<div class=\"card %s\">\n", card);
		write_passage(article, passage, is_first);
	}
	fputs("</div>\n", article->out);
}
