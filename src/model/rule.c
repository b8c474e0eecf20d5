#include "model/rule.h"

#include "base/text.h"

static bool has_frame(const struct thread *thread, const char *pattern)
{
	FOREACH (frame, thread->frames)
		if (glob_matches(pattern, FRAME_LABEL(*frame)))
			return true;
	return false;
}

static bool any_matches(const struct rule_list *rules, const struct thread *thread, enum rule_kind by_name,
                        enum rule_kind by_frame)
{
	if (!rules)
		return false;
	FOREACH (rule, *rules) {
		if (rule->kind == by_name && (glob_matches(rule->pattern, thread->name) ||
		                              glob_matches(rule->pattern, thread->virtual_thread)))
			return true;
		if (rule->kind == by_frame && has_frame(thread, rule->pattern))
			return true;
	}
	return false;
}

bool rules_ignore(const struct rule_list *rules, const struct thread *thread)
{
	return any_matches(rules, thread, RULE_IGNORE_THREAD, RULE_IGNORE_FRAME);
}

bool rules_watch(const struct rule_list *rules, const struct thread *thread)
{
	return any_matches(rules, thread, RULE_WATCH_THREAD, RULE_WATCH_FRAME);
}
