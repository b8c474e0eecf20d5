/* The stacks, one for each group of threads, under the controls that page.js brings to life. */
#include <inttypes.h>

#include "base/text.h"
#include "base/timespan.h"
#include "report/html/ink.h"
#include "report/html/markup.h"
#include "report/html/sections.h"
#include "report/html/states.h"

#define GROUPS_OPEN_MAX 8
/* A browser lays out only the batches that are in view. page.css has their expected height. */
#define GROUPS_A_BATCH 100

static void write_controls(struct article *article)
{
	struct outline *outline = &article->page.outline;
	size_t counts[THREAD_STATES] = {0}, total = 0;
	FOREACH (group, outline->groups) {
		counts[state_of(outline, (*group)->members.items[0])] += (*group)->members.count;
		total += (*group)->members.count;
	}
	fputs("<div class=\"controls\">\n"
	      "<input type=\"search\" aria-label=\"Search threads\" placeholder=\"Search names, frames and locks\" "
	      "spellcheck=\"false\" autocomplete=\"off\" hidden>\n"
	      "<div class=\"filters\" role=\"group\" aria-label=\"Filter by state\">\n",
	      article->out);
	for (enum thread_state state = 0; state < THREAD_STATES; state++)
		if (counts[state])
			html_write(
				article->out,
				"<button type=\"button\" data-state=\"%s\" aria-pressed=\"false\" disabled>%s <b>%zu</b></button>\n",
				state_names(state)->class, state_names(state)->label, counts[state]);
	html_write(article->out,
	           "</div>\n</div>\n<p class=\"tally\"><span role=\"status\">%s in %s</span> "
	           "<button type=\"button\" class=\"unfold\" hidden>Unfold all</button></p>\n",
	           text_count(&outline->arena, total, "thread"),
	           text_count(&outline->arena, outline->groups.count, "stack"));
	if (!outline->options->all)
		fputs("<p class=\"aside no-match\" hidden>A lock that no thread waits for may not be listed. "
		      "Some frames of the JDK and the system are only on a page made with <code>--all</code>.</p>\n",
		      article->out);
}

static void write_fact(FILE *out, const char **separator, const char *label, const char *value)
{
	if (!value)
		return;
	html_write(out, "%s%s%s", *separator, label, value);
	*separator = ", ";
}

/* Waits that have no owner fold whatever they are for, so the group's title does not tell. */
static const char *own_awaited(struct outline *outline, const struct thread_group *group,
                               const struct wait *wait)
{
	if (!wait || wait->owner_state != OWNER_UNKNOWN)
		return NULL;
	bool is_in_title = streq(wait->object, group->members.items[0]->wait->object) || !wait->object;
	if (!wait->address)
		return is_in_title ? NULL : wait->object;
	return arena_printf(&outline->arena, "%s%s<0x%" PRIx64 ">", is_in_title ? "" : wait->object,
	                    is_in_title ? "" : " ", wait->address);
}

/* What the threads of one group may differ in. */
static void write_thread_facts(struct article *article, const struct thread_group *group,
                               const struct thread *thread)
{
	FILE *out = article->out;
	const char *separator = "";
	struct timespan_text cpu = timespan_format(thread->cpu_us);
	write_fact(out, &separator, "", thread->java_state);
	write_fact(out, &separator, "", thread->daemon ? "daemon" : NULL);
	write_fact(out, &separator, "pool ", thread->pool);
	write_fact(out, &separator, "CPU time ", thread->cpu_us ? cpu.text : NULL);
	write_fact(out, &separator, "waits on ", own_awaited(&article->page.outline, group, thread->wait));
}

/* Long names often differ only at their ends. */
static const char *whole_name(struct outline *outline, const struct thread *thread)
{
	static const struct render_options unabridged = {.all = true};
	const struct render_options *options = TAKE(outline->options, &unabridged);
	const char *name = phrase_thread(outline, thread, true);
	outline->options = options;
	return name;
}

static void write_members(struct article *article, const struct thread_group *group)
{
	html_write(article->out, "<details class=\"members\"><summary>List the %zu threads</summary><ul>",
	           group->members.count);
	FOREACH (member, group->members) {
		html_write(article->out, "<li><b>%s</b> ", whole_name(&article->page.outline, *member));
		write_thread_facts(article, group, *member);
		fputs("\n</li>", article->out);
	}
	fputs("</ul></details>", article->out);
}

static void write_footer(struct article *article, const struct thread_group *group)
{
	const struct thread *first = group->members.items[0];
	const struct thread *owner = article_owner(article, first->wait);
	const char *owners_stack = owner == first ? NULL : article_stack_of(article, owner);
	if (owners_stack)
		html_write(article->out, "<a class=\"jump\" href=\"#%s\">Go to the owner</a>", owners_stack);
	if (group->members.count > 1) {
		write_members(article, group);
	} else {
		fputs("<p class=\"facts\">", article->out);
		const char *name = whole_name(&article->page.outline, first);
		if (!streq(name, phrase_thread(&article->page.outline, first, true)))
			html_write(article->out, "<b>%s</b> ", name);
		write_thread_facts(article, group, first);
		fputs("</p>", article->out);
	}
}

static void write_group(struct article *article, size_t index)
{
	struct page *page = &article->page;
	const struct thread_group *group = page->outline.groups.items[index];
	const struct state_names *state = state_names(state_of(&page->outline, group->members.items[0]));
	bool matters = group->finding || group->is_noted || page->outline.options->thread;
	html_write(article->out, "<details class=\"group\" data-state=\"%s\"%s><summary><i>%s</i> ",
	           state->class, matters && index < GROUPS_OPEN_MAX ? " open" : "", state->label);
	struct html_ink title = html_ink(article->out, "span", STYLE_PLAIN);
	page->ink = &title.ink;
	print_group_title(page, group);

	/* With the id inside the fold, a link to it unfolds that even without a script. */
	html_write(article->out, "</summary><div class=\"stack\" id=\"%s\">",
	           article_stack_id(article, index));
	struct html_ink stack = html_ink(article->out, "p", STYLE_FAINT);
	page->ink = &stack.ink;
	print_group_stack(page, group);
	page->ink = NULL;
	fputs("</div>", article->out);
	write_footer(article, group);
	fputs("</details>", article->out);
}

void write_threads(struct article *article)
{
	size_t count = article->page.outline.groups.count;
	if (!count)
		return;
	article_begin_section(article, "threads", "Threads");
	write_controls(article);
	for (size_t first = 0; first < count; first += GROUPS_A_BATCH) {
		fputs("<div class=\"batch\">", article->out);
		for (size_t index = first; index < MIN(count, first + GROUPS_A_BATCH); index++)
			write_group(article, index);
		fputs("</div>\n", article->out);
	}
	fputs("</section>\n", article->out);
}
