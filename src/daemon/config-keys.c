#include "daemon/config-keys.h"

#include <ctype.h>
#include <pwd.h>
#include <stddef.h>

#include "base/text.h"
#include "base/utf8.h"

enum key_type {
	KEY_BOOLEAN,
	KEY_SPAN,
	KEY_COUNT,
	KEY_ACTION,
	KEY_COMMAND,
	KEY_RULE,
	KEY_UNIT,
	KEY_USER,
	KEY_MAIN_CLASS,
};

struct key {
	const char *name;
	enum key_type type;
	unsigned offset; /* in struct settings */
	enum rule_kind rule;
};

#define SETTING(member) offsetof(struct settings, member)

static const struct key keys[] = {
	{"Enabled", KEY_BOOLEAN, SETTING(enabled)},
	{"Interval", KEY_SPAN, SETTING(interval_us)},
	{"Threshold", KEY_SPAN, SETTING(threshold_us)},
	{"RateLimitBurst", KEY_COUNT, SETTING(rate_burst)},
	{"RateLimitInterval", KEY_SPAN, SETTING(rate_interval_us)},
	{"Exec", KEY_COMMAND},
	{"ExecTimeout", KEY_SPAN, SETTING(exec_timeout_us)},
	{"Action", KEY_ACTION},
	{"ActOnStalls", KEY_BOOLEAN, SETTING(act_on_stalls)},
	{"AbortTimeout", KEY_SPAN, SETTING(abort_timeout_us)},
	{"IgnoreThread", KEY_RULE, .rule = RULE_IGNORE_THREAD},
	{"IgnoreFrame", KEY_RULE, .rule = RULE_IGNORE_FRAME},
	{"WatchThread", KEY_RULE, .rule = RULE_WATCH_THREAD},
	{"WatchFrame", KEY_RULE, .rule = RULE_WATCH_FRAME},
	{"Unit", KEY_UNIT},
	{"User", KEY_USER},
	{"MainClass", KEY_MAIN_CLASS},
};

static const struct settings defaults = {
	.enabled = true,
	.interval_us = 5 * SEC,
	.threshold_us = 30 * SEC,
	.rate_burst = 3,
	.rate_interval_us = 15 * MINUTE,
	.exec_timeout_us = 30 * SEC,
	.abort_timeout_us = 30 * SEC,
};

struct assignment {
	const struct key *key;
	bool reset; /* the value was empty */
	uint64_t number;
	const char *pattern;
	char **words;
};

static bool is_selector(const struct key *key)
{
	return key->type >= KEY_UNIT;
}

/* A span may also be spelled as systemd does, as in IntervalSec=. */
static const struct key *find_key(const char *name)
{
	for (const struct key *key = keys; key < keys + ELEMENTS(keys); key++) {
		size_t length = strlen(key->name);
		if (strncasecmp(name, key->name, length) == 0 &&
		    (!name[length] || (key->type == KEY_SPAN && strcasecmp(name + length, "Sec") == 0)))
			return key;
	}
	return NULL;
}

static char *unquote(char *text)
{
	size_t length = strlen(text);
	if (length < 2 || !strchr("\"'", text[0]) || strchr(text + 1, text[0]) != text + length - 1)
		return text;
	text[length - 1] = '\0';
	return text + 1;
}

/* For values in which neither case nor a trailing comment can mean anything. */
static char *plain_word(char *text)
{
	size_t length = strcspn(text, "#;");
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	text[length] = '\0';
	for (char *c = text; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return unquote(text);
}

/* Splits in place at white space. Quotes group, and a backslash takes the next character as it is. */
static char **split_words(struct arena *arena, char *text)
{
	_cleanup_(vector_done) VECTOR(char *) words = {0};
	while (*(text += strspn(text, " \t"))) {
		char *out = *VECTOR_ADD(&words, text), quote = 0;
		for (; *text && (quote || !strchr(" \t", *text)); text++) {
			if (quote ? *text == quote : *text == '"' || *text == '\'') {
				quote = quote ? 0 : *text;
				continue;
			}
			text += *text == '\\' && text[1];
			*out++ = *text;
		}
		if (quote)
			return NULL;
		text += *text != '\0';
		*out = '\0';
	}
	VECTOR_ADD(&words, NULL);
	return arena_copy(arena, words.items, words.count, sizeof(char *));
}

/* Returns what the value should have been, or NULL if it is good. */
static const char *parse_value(struct arena *arena, char *text, struct assignment *ret)
{
	switch (ret->key->type) {
	case KEY_BOOLEAN:
		text = plain_word(text);
		ret->number = equals_any(text, STRINGS("yes", "y", "true", "on", "1"));
		return ret->number || equals_any(text, STRINGS("no", "n", "false", "off", "0")) ? NULL
		                                                                                : "yes or no";
	case KEY_SPAN:
		if (timespan_parse(plain_word(text), &ret->number) < 0 || ret->number < SPAN_MIN_US ||
		    ret->number > SPAN_MAX_US)
			return "a span between 10ms and 365d, such as 500ms, 30s or 2min";
		return NULL;
	case KEY_COUNT:
		if (parse_u64(plain_word(text), 10, &ret->number) < 0 || ret->number > 1000)
			return "a number from 0 to 1000";
		return NULL;
	case KEY_ACTION:
		text = plain_word(text);
		ret->number = streq(text, "abort")  ? ACTION_ABORT
		              : streq(text, "kill") ? ACTION_KILL
		                                    : ACTION_NONE;
		return ret->number || equals_any(text, STRINGS("none", "no", "off")) ? NULL
		                                                                     : "none, abort or kill";
	case KEY_COMMAND:
		ret->words = split_words(arena, text);
		if (!ret->words || !starts_with(ret->words[0], "/"))
			return "an absolute path and its arguments, with every quote closed";
		return NULL;
	default:
		ret->pattern = unquote(text);
		return NULL;
	}
}

static uid_t find_user(const char *name)
{
	uint64_t number;
	if (parse_u64(name, 10, &number) >= 0)
		return MIN(number, UID_UNKNOWN);
	const struct passwd *user = getpwnam(name);
	return user ? user->pw_uid : UID_UNKNOWN;
}

/* A selector takes a list. An unknown user stays in it, or the section would apply to more JVMs than meant.
 */
static int add_selectors(struct config *config, struct config_section *section, const struct key *key,
                         char *text, struct error *error)
{
	int r = 0;
	for (char *word; (word = strsep(&text, " \t,")) && !(*word && strchr("#;", *word));) {
		if (!*word)
			continue;
		struct assignment item = {key, .pattern = unquote(word)};
		if (key->type == KEY_UNIT && !ends_with(item.pattern, ".service") &&
		    !ends_with(item.pattern, ".scope") && !ends_with(item.pattern, "*"))
			item.pattern = arena_printf(&config->arena, "%s.service", item.pattern);
		if (key->type == KEY_USER && (item.number = find_user(item.pattern)) == UID_UNKNOWN)
			r = error_set(error, 1, "there is no user \"%s\", so no JVM matches it",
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
		if (quote ? *c == quote : *c == '"' || *c == '\'')
			quote = quote ? 0 : *c;
		else if (!quote && isblank((unsigned char)c[0]) && c[1] == '#' &&
		         isblank((unsigned char)c[2]))
			return true;
	}
	return false;
}

int config_assign(struct config *config, struct config_section *section, const char *name, const char *value,
                  struct error *error)
{
	struct assignment assignment = {find_key(name), .reset = !*value};
	if (!assignment.key)
		return error_set(error, -ENOENT, "unknown key \"%.100s\"; see jhang.conf(5)", name);
	name = assignment.key->name;
	if (is_selector(assignment.key) && !section->name)
		return error_set(error, -EINVAL, "%s= belongs in a [JVM] section", name);

	char *text = arena_strdup(&config->arena, value);
	if (!assignment.reset && is_selector(assignment.key))
		return add_selectors(config, section, assignment.key, text, error);
	const char *wanted = assignment.reset ? NULL : parse_value(&config->arena, text, &assignment);
	if (wanted)
		return error_set(error, -EINVAL, "%s= takes %s, not \"%.100s\"", name, wanted, value);
	VECTOR_ADD(&section->assignments, assignment);
	if ((assignment.key->type == KEY_RULE || assignment.key->type == KEY_COMMAND) &&
	    has_seeming_comment(value))
		return error_set(
			error, 1,
			"the \"#\" and what follows are part of %s=; give a comment a line of its own, or quote the text",
			name);
	/* Or it would come to light only with the first hang. */
	if (assignment.words && access(assignment.words[0], X_OK) < 0)
		return error_set(error, 1, "Exec= cannot run %.200s: %s", assignment.words[0],
		                 strerror(errno));
	return 0;
}

static bool selector_matches(const struct assignment *selector, const struct process_info *process)
{
	if (selector->key->type == KEY_USER)
		return selector->number != UID_UNKNOWN && selector->number == process->uid;
	return glob_matches(selector->pattern,
	                    selector->key->type == KEY_UNIT ? process->unit : process->main_class);
}

/* Bit sets by key type: the selectors that a section has, and those that the process meets. */
struct selection {
	unsigned given, met;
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
		} else if (is_selector(assignment->key)) {
			selection.given |= bit;
			selection.met |= process && selector_matches(assignment, process) ? bit : 0;
		}
	}
	return selection;
}

bool config_section_selects(const struct config_section *section)
{
	return select_process(section, NULL).given;
}

bool config_section_acts(const struct config_section *section)
{
	FOREACH (assignment, section->assignments)
		if (assignment->key->type == KEY_ACTION && assignment->number != ACTION_NONE)
			return true;
	return false;
}

static void apply_rule(const struct assignment *assignment, struct rule_list *rules)
{
	if (!assignment->reset) {
		VECTOR_ADD(rules, (struct rule){assignment->key->rule, assignment->pattern});
		return;
	}
	size_t kept = 0;
	FOREACH (rule, *rules)
		if (rule->kind != assignment->key->rule)
			rules->items[kept++] = *rule;
	rules->count = kept;
}

static void apply(const struct assignment *assignment, struct settings *settings)
{
	void *member = (char *)settings + assignment->key->offset;
	const void *fallback = (const char *)&defaults + assignment->key->offset;
	switch (assignment->key->type) {
	case KEY_BOOLEAN:
		*(bool *)member = assignment->reset ? *(const bool *)fallback : assignment->number;
		break;
	case KEY_SPAN:
	case KEY_COUNT:
		*(uint64_t *)member = assignment->reset ? *(const uint64_t *)fallback : assignment->number;
		break;
	case KEY_ACTION:
		settings->action = assignment->number;
		break;
	case KEY_COMMAND:
		settings->exec = assignment->words;
		break;
	case KEY_RULE:
		apply_rule(assignment, &settings->rules);
		break;
	default:
		break;
	}
}

struct settings config_settings(const struct config *config, const struct process_info *process)
{
	struct settings settings = defaults;
	/* [Watch] is always the first section. */
	FOREACH (section, config->sections) {
		struct selection selection = select_process(*section, process);
		if (!(*section)->name || (selection.given && selection.given == selection.met))
			FOREACH (assignment, (*section)->assignments)
				apply(assignment, &settings);
	}
	if (config_withholds_action(config))
		settings.action = ACTION_NONE;
	settings.threshold_us = config->forced_threshold_us ?: settings.threshold_us;
	settings.interval_us = config->forced_interval_us ?: settings.interval_us;
	/* Two samples that happen to agree are not yet stillness. */
	settings.interval_us = MIN(settings.interval_us, MAX(settings.threshold_us / 2, SPAN_MIN_US));
	return settings;
}

void settings_done(struct settings *settings)
{
	free(settings->rules.items);
	*settings = (struct settings){0};
}

static void print_value(const struct assignment *assignment, FILE *out)
{
	switch (assignment->key->type) {
	case KEY_BOOLEAN:
		fputs(assignment->number ? "yes" : "no", out);
		break;
	case KEY_SPAN:
		fputs(timespan_format(assignment->number).text, out);
		break;
	case KEY_COUNT:
		fprintf(out, "%ju", (uintmax_t)assignment->number);
		break;
	case KEY_ACTION:
		fputs(STRINGS("none", "abort", "kill")[assignment->number], out);
		break;
	case KEY_COMMAND:
		for (char **word = assignment->words; *word; word++) {
			fputs(word == assignment->words ? "\"" : " \"", out);
			fputs_printable(*word, out);
			fputc('"', out);
		}
		break;
	default:
		fputs_printable(assignment->pattern, out);
	}
}

void config_print(const struct config *config, FILE *out)
{
	FOREACH (section, config->sections) {
		const char *name = (*section)->name;
		fputs(!name ? "[Watch" : *name ? "\n[JVM " : "\n[JVM", out);
		fputs_printable(name ?: "", out);
		fputs("]\n", out);
		FOREACH (assignment, (*section)->assignments) {
			fprintf(out, "%s=", assignment->key->name);
			if (!assignment->reset)
				print_value(assignment, out);
			fputc('\n', out);
		}
	}
}
