#include "report/html/article.h"

#include "report/html/markup.h"

void article_init(struct article *article, const struct report *report, const struct render_options *options,
                  FILE *out)
{
	*article = (struct article){.page = {.outline = outline_of(report, options), .out = out}, .out = out};
	struct outline *outline = &article->page.outline;
	article->id =
		arena_printf(&outline->arena, "r%zu-%zu", options->input_number, options->report_number);
	outline_group(outline);
	FOREACH (group, outline->groups)
		FOREACH (member, (*group)->members) {
			size_t *index;
			MAP_RECALL(&article->groups, (uintptr_t)*member, index);
			*index = group - outline->groups.items;
		}
}

void article_done(struct article *article)
{
	map_done(&article->groups);
	outline_done(&article->page.outline);
}

const char *article_stack_id(struct article *article, size_t group_index)
{
	return arena_printf(&article->page.outline.arena, "%s-stack%zu", article->id, group_index);
}

const char *article_stack_of(struct article *article, const struct thread *thread)
{
	const size_t *index = map_get(&article->groups, (uintptr_t)thread);
	return index ? article_stack_id(article, *index) : NULL;
}

void article_link(struct article *article, const struct thread *thread, const char *text)
{
	const char *stack = article_stack_of(article, thread);
	if (stack)
		html_write(article->out, "<a href=\"#%s\">%s</a>", stack, text);
	else
		html_write(article->out, "<bdi>%s</bdi>", text);
}

const struct thread *article_owner(const struct article *article, const struct wait *wait)
{
	return wait && wait->owner_state == OWNER_THREAD ? outline_thread(&article->page.outline, wait->owner)
	                                                 : NULL;
}

void article_begin_section(struct article *article, const char *name, const char *heading)
{
	html_write(article->out, "<section class=\"%s\" id=\"%s-%s\">\n<h2>%s</h2>\n", name, article->id,
	           name, heading);
}
