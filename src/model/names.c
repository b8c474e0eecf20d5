#include "model/names.h"

#include "base/text.h"

#define DEFINE_NAMES(type, ...)                                  \
	static const char *const type##_words[] = {__VA_ARGS__}; \
	static const char *type##_word(int value)                \
	{                                                        \
		return type##_words[value];                      \
	}                                                        \
	const struct names type##_names = {type##_word, ELEMENTS(type##_words)}

// clang-format off
DEFINE_NAMES(frame_kind, [FRAME_NATIVE] = "native", [FRAME_JAVA] = "java");
DEFINE_NAMES(code_origin,
	[ORIGIN_APPLICATION] = "application", [ORIGIN_SYSTEM] = "system", [ORIGIN_JDK] = "jdk", [ORIGIN_VM] = "vm");
DEFINE_NAMES(owner_state,
	[OWNER_THREAD] = "thread", [OWNER_ENDED] = "ended", [OWNER_INVALID] = "invalid",
	[OWNER_PROCESS] = "process", [OWNER_UNMOUNTED] = "unmounted");
DEFINE_NAMES(thread_role, [ROLE_NATIVE] = "native", [ROLE_JAVA] = "java", [ROLE_VM] = "vm");
DEFINE_NAMES(finding_kind,
	[FINDING_STALL] = "stall", [FINDING_ABANDONED] = "abandoned", [FINDING_DEADLOCK] = "deadlock",
	[FINDING_CRASH] = "crash");
DEFINE_NAMES(progress,
	[PROGRESS_NONE] = "none", [PROGRESS_SPINNING] = "spinning", [PROGRESS_WORKING] = "working",
	[PROGRESS_STARVED] = "starved");
DEFINE_NAMES(report_source,
	[SOURCE_LIVE] = "live", [SOURCE_CORE] = "core", [SOURCE_HS_ERR] = "hs_err", [SOURCE_TOMBSTONE] = "tombstone",
	[SOURCE_EXIT] = "exit", [SOURCE_THREAD_DUMP] = "thread_dump");
DEFINE_NAMES(oom_scope, [OOM_SCOPE_CGROUP] = "cgroup", [OOM_SCOPE_MACHINE] = "machine");
DEFINE_NAMES(pool_kind,
	[POOL_EXECUTOR] = "executor", [POOL_CARRIERS] = "carriers", [POOL_RESOURCES] = "resources",
	[POOL_QUEUE] = "queue");
// clang-format on

static const char *wait_kind_word(int kind)
{
	return wait_traits(kind)->name;
}
const struct names wait_kind_names = {wait_kind_word, WAIT_KINDS};

static const char *cause_kind_word(int kind)
{
	return cause_traits(kind)->name;
}
const struct names cause_kind_names = {cause_kind_word, CAUSE_KINDS};

const char *name_of(const struct names *names, int value)
{
	return value >= 0 && (size_t)value < names->count ? names->word(value) : NULL;
}

int value_of(const struct names *names, const char *word)
{
	for (size_t i = 0; i < names->count; i++)
		if (streq(names->word((int)i), word))
			return (int)i;
	return -EINVAL;
}
