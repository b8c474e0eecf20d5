#include "config/keys.h"

#include <ctype.h>
#include <pwd.h>
#include <stddef.h>

#include "base/quotes.h"
#include "base/text.h"
#include "base/utf8.h"
#include "config/syntax.h"
#include "model/names.h"

#define COUNT_MAX 1000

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
	{"ActOn", KEY_CAUSES},
	{"AbortTimeout", KEY_SPAN, SETTING(abort_timeout_us)},
	{"MetricsFile", KEY_METRICS_FILE},
	{"IgnoreThread", KEY_RULE, .rule = RULE_IGNORE_THREAD},
	{"IgnoreFrame", KEY_RULE, .rule = RULE_IGNORE_FRAME},
	{"WatchThread", KEY_RULE, .rule = RULE_WATCH_THREAD},
	{"WatchFrame", KEY_RULE, .rule = RULE_WATCH_FRAME},
	{"Unit", KEY_UNIT},
	{"User", KEY_USER},
	{"MainClass", KEY_MAIN_CLASS},
	{"Host", KEY_HOST},
	{"Container", KEY_CONTAINER},
	{"Pod", KEY_POD},
	{"Namespace", KEY_NAMESPACE},
};

static const char *const action_names[] = {
	[ACTION_NONE] = "none", [ACTION_ABORT] = "abort", [ACTION_KILL] = "kill"};

/* A span may also be spelled as systemd does, as in IntervalSec=. */
const struct key *key_find(const char *name)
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
	text[strcspn(text, "#;")] = '\0';
	text = trim_spaces(text);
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
			if (follow_quotes(&quote, *text))
				continue;
			if (*text == '\\' && text[1])
				text++;
			*out++ = *text;
		}
		if (quote)
			return NULL;
		if (*text)
			text++;
		*out = '\0';
	}
	VECTOR_ADD(&words, NULL);
	return arena_copy(arena, words.items, words.count, sizeof(char *));
}

static bool parse_boolean(const char *word, uint64_t *ret)
{
	*ret = equals_any(word, STRINGS("yes", "y", "true", "on", "1"));
	return *ret || equals_any(word, STRINGS("no", "n", "false", "off", "0"));
}

static bool parse_action(const char *word, uint64_t *ret)
{
	for (size_t action = 0; action < ELEMENTS(action_names); action++)
		if (streq(word, action_names[action])) {
			*ret = action;
			return true;
		}
	*ret = ACTION_NONE;
	return equals_any(word, STRINGS("no", "off"));
}

static bool can_be_finding(int cause)
{
	return cause > CAUSE_NONE && cause <= CAUSE_BUSY;
}

static bool parse_causes(char *list, uint64_t *ret)
{
	*ret = 0;
	for (const char *word; (word = strsep(&list, " \t,"));) {
		int cause = value_of(&cause_kind_names, word);
		if (can_be_finding(cause))
			*ret |= UINT64_C(1) << cause;
		else if (*word)
			return false;
	}
	return *ret;
}

static const char *list_causes(struct arena *arena, uint64_t causes)
{
	const char *list = "";
	for (int cause = 0; cause < CAUSE_KINDS; cause++)
		if (causes & UINT64_C(1) << cause && can_be_finding(cause))
			list = arena_printf(arena, "%s%s%s", list, *list ? " " : "",
			                    cause_traits(cause)->name);
	return list;
}

/* As with systemctl, ".service" may be left out. */
static const char *complete_unit(struct arena *arena, const char *pattern)
{
	if (ends_with(pattern, ".service") || ends_with(pattern, ".scope") || ends_with(pattern, "*"))
		return pattern;
	return arena_printf(arena, "%s.service", pattern);
}

static uid_t find_user(const char *name)
{
	uint64_t number;
	if (parse_u64(name, 10, &number) >= 0)
		return MIN(number, UID_UNKNOWN);
	const struct passwd *user = getpwnam(name);
	return user ? user->pw_uid : UID_UNKNOWN;
}

/* A pattern that can never match would leave a JVM to Action= that it was meant to spare. */
static const char *check_path(enum key_type type, const char *pattern)
{
	size_t slashes = 0;
	for (const char *c = pattern; *c; c++)
		slashes += *c == '/';
	if (type == KEY_NAMESPACE && slashes)
		return "a name with no slash (Pod= takes NAMESPACE/POD)";
	if (type == KEY_POD && slashes > 1)
		return "POD or NAMESPACE/POD (Container= takes NAMESPACE/POD/CONTAINER)";
	if (type == KEY_CONTAINER && (slashes > 2 || (slashes == 1 && !contains(pattern, "*"))))
		return "CONTAINER or NAMESPACE/POD/CONTAINER (Pod= takes NAMESPACE/POD)";
	return NULL;
}

const char *assignment_parse(struct assignment *assignment, char *text, struct arena *arena)
{
	uint64_t *number = &assignment->number;
	switch (assignment->key->type) {
	case KEY_BOOLEAN:
		if (!parse_boolean(plain_word(text), number))
			return "yes or no";
		break;
	case KEY_SPAN:
		if (timespan_parse(plain_word(text), number) < 0 || *number < SPAN_MIN_US ||
		    *number > SPAN_MAX_US)
			return "a span between 10ms and 365d, such as 500ms, 30s or 2min";
		break;
	case KEY_COUNT:
		if (parse_u64(plain_word(text), 10, number) < 0 || *number > COUNT_MAX)
			return "a number from 0 to 1000";
		break;
	case KEY_ACTION:
		if (!parse_action(plain_word(text), number))
			return "none, abort or kill";
		break;
	case KEY_CAUSES:
		if (!parse_causes(plain_word(text), number))
			return arena_printf(arena, "some of: %s", list_causes(arena, UINT64_MAX));
		assignment->pattern = list_causes(arena, *number);
		break;
	case KEY_COMMAND:
		assignment->words = split_words(arena, text);
		if (!assignment->words || !starts_with(assignment->words[0], "/"))
			return "an absolute path and its arguments, with every quote closed";
		break;
	case KEY_METRICS_FILE:
		assignment->pattern = unquote(text);
		if (!starts_with(assignment->pattern, "/") || ends_with(assignment->pattern, "/"))
			return "the absolute path of a file";
		break;
	case KEY_UNIT:
		assignment->pattern = complete_unit(arena, unquote(text));
		break;
	case KEY_USER:
		assignment->pattern = unquote(text);
		*number = find_user(assignment->pattern);
		break;
	case KEY_RULE:
	case KEY_MAIN_CLASS:
	case KEY_HOST:
		assignment->pattern = unquote(text);
		break;
	case KEY_CONTAINER:
	case KEY_POD:
	case KEY_NAMESPACE:
		assignment->pattern = unquote(text);
		return check_path(assignment->key->type, assignment->pattern);
	}
	return NULL;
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

void assignment_apply(const struct assignment *assignment, struct settings *settings)
{
	void *member = (char *)settings + assignment->key->offset;
	const void *fallback = (const char *)&default_settings + assignment->key->offset;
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
	case KEY_CAUSES:
		settings->act_on = assignment->reset ? 0 : settings->act_on | assignment->number;
		break;
	case KEY_COMMAND:
		settings->exec = assignment->words;
		break;
	case KEY_METRICS_FILE:
		settings->metrics_file = assignment->pattern;
		break;
	case KEY_RULE:
		apply_rule(assignment, &settings->rules);
		break;
	default:
		break;
	}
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
		fputs(action_names[assignment->number], out);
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

void assignment_print(const struct assignment *assignment, FILE *out)
{
	fprintf(out, "%s=", assignment->key->name);
	if (!assignment->reset)
		print_value(assignment, out);
	fputc('\n', out);
}
