#include "config/section.h"

#include <ctype.h>

#include "base/quotes.h"
#include "base/text.h"
#include "base/utf8.h"

#ifdef JHANG_PORTABLE
#define USER_HINT "; the portable jhang reads only /etc/passwd, so give the uid"
#else
#define USER_HINT ""
#endif

static int refuse_value(const struct key *key, const char *wanted, const char *value, struct error *error)
{
	return error_set(error, -EINVAL, "%s= takes %s, not \"%.100s\"", key->name, wanted, value);
}

/* A selector takes a list, which a comment may follow. */
static int add_selectors(struct config_section *section, const struct key *key, char *text,
                         struct arena *arena, struct error *error)
{
	int r = 0;
	for (char *word; (word = strsep(&text, " \t,"));) {
		if (*word == '#' || *word == ';')
			break;
		if (!*word)
			continue;
		struct assignment item = {key};
		const char *wanted = assignment_parse(&item, word, arena);
		/* A bad item stays in the list, or the section would apply to more JVMs than meant. */
		if (wanted)
			r = refuse_value(key, wanted, item.pattern, error);
		if (key->type == KEY_USER && item.number == UID_UNKNOWN)
			r = error_set(error, ASSIGNED_WITH_WARNING,
			              "there is no user \"%s\", so no JVM matches it" USER_HINT,
			              item.pattern);
		VECTOR_ADD(&section->assignments, item);
	}
	return r;
}

/* Names such as "worker #3" are common, so there is no telling for sure. */
static bool has_seeming_comment(const char *value)
{
	char quote = 0;
	for (const char *c = value; *c; c++) {
		follow_quotes(&quote, *c);
		if (!quote && isblank((unsigned char)c[0]) && c[1] == '#' && isblank((unsigned char)c[2]))
			return true;
	}
	return false;
}

/* Looks for what is valid, but most likely not meant. */
static int check_intent(const struct assignment *assignment, const char *value, struct error *error)
{
	const struct key *key = assignment->key;
	bool is_free_text =
		key->type == KEY_RULE || key->type == KEY_COMMAND || key->type == KEY_METRICS_FILE;
	if (is_free_text && has_seeming_comment(value))
		return error_set(
			error, ASSIGNED_WITH_WARNING,
			"the \"#\" and what follows are part of %s=; give a comment a line of its own, or quote the text",
			key->name);
	/* Or it would come to light only with the first hang. */
	if (assignment->words && access(assignment->words[0], X_OK) < 0)
		return error_set(error, ASSIGNED_WITH_WARNING, "Exec= cannot run %.200s: %s",
		                 assignment->words[0], strerror(errno));
	return 0;
}

int section_assign(struct config_section *section, const char *name, const char *value, struct arena *arena,
                   struct error *error)
{
	const struct key *key = key_find(name);
	if (!key)
		return error_set(error, -ENOENT, "unknown key \"%.100s\"; see jhang.conf(5)", name);
	if (key_is_selector(key) && !section->name)
		return error_set(error, -EINVAL, "%s= belongs in a [JVM] section", key->name);
	if (key->type == KEY_METRICS_FILE && section->name)
		return error_set(error, -EINVAL, "%s= belongs in the [Watch] section", key->name);
	if (!*value) {
		VECTOR_ADD(&section->assignments, (struct assignment){key, .reset = true});
		return 0;
	}

	char *text = arena_strdup(arena, value);
	if (key_is_selector(key))
		return add_selectors(section, key, text, arena, error);
	struct assignment assignment = {key};
	const char *wanted = assignment_parse(&assignment, text, arena);
	if (wanted)
		return refuse_value(key, wanted, value, error);
	VECTOR_ADD(&section->assignments, assignment);
	return check_intent(&assignment, value, error);
}

static bool selector_matches(const struct assignment *selector, const struct process_info *process)
{
	switch (selector->key->type) {
	case KEY_UNIT:
		return glob_matches(selector->pattern, process->unit);
	case KEY_USER:
		return selector->number != UID_UNKNOWN && selector->number == process->uid;
	case KEY_MAIN_CLASS:
		return glob_matches(selector->pattern, process->main_class);
	case KEY_HOST:
		return glob_matches(selector->pattern, process->place.host);
	case KEY_CONTAINER:
		return placement_is_container(&process->place, selector->pattern);
	case KEY_POD:
		return placement_is_pod(&process->place, selector->pattern);
	case KEY_NAMESPACE:
		return glob_matches(selector->pattern, process->place.namespace);
	default:
		return false;
	}
}

static bool asks_for_missing_name(const struct key *key, const struct placement *place)
{
	bool asks_for_pod = key->type == KEY_POD || key->type == KEY_NAMESPACE;
	return placement_lacks_name(place) && (key->type == KEY_CONTAINER || (asks_for_pod && !place->pod));
}

/* Bit sets by key type: the selectors that a section has, those that the process meets, and those that it
 * might if its container had a name. */
struct selection {
	unsigned given, met, undecided;
};

static struct selection select_process(const struct config_section *section,
                                       const struct process_info *process)
{
	struct selection selection = {0};
	FOREACH (assignment, section->assignments) {
		unsigned bit = 1U << assignment->key->type;
		if (assignment->reset) {
			selection.given &= ~bit;
			selection.met &= ~bit;
			selection.undecided &= ~bit;
		} else if (key_is_selector(assignment->key)) {
			selection.given |= bit;
			if (process && selector_matches(assignment, process))
				selection.met |= bit;
			if (process && asks_for_missing_name(assignment->key, &process->place))
				selection.undecided |= bit;
		}
	}
	return selection;
}

bool section_has_selector(const struct config_section *section)
{
	return select_process(section, NULL).given;
}

bool section_has_action(const struct config_section *section)
{
	FOREACH (assignment, section->assignments)
		if (assignment->key->type == KEY_ACTION && assignment->number != ACTION_NONE)
			return true;
	return false;
}

bool section_may_spare(const struct config_section *section, const struct process_info *process)
{
	struct selection selection = select_process(section, process);
	return selection.given != selection.met && selection.given == (selection.met | selection.undecided) &&
	       !section_has_action(section);
}

void section_apply(const struct config_section *section, const struct process_info *process,
                   struct settings *settings)
{
	struct selection selection = select_process(section, process);
	if (section->name && (!selection.given || selection.given != selection.met))
		return;
	FOREACH (assignment, section->assignments)
		assignment_apply(assignment, settings);
}

void section_print(const struct config_section *section, FILE *out)
{
	if (!section->name) {
		fputs("[Watch]\n", out);
	} else {
		fputs(*section->name ? "\n[JVM " : "\n[JVM", out);
		fputs_printable(section->name, out);
		fputs("]\n", out);
	}
	FOREACH (assignment, section->assignments)
		assignment_print(assignment, out);
}
