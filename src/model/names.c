#include "model/names.h"

#include "base/text.h"

#define DEFINE_NAMES(type, ...)                                  \
	static const char *const type##_words[] = {__VA_ARGS__}; \
	const struct names type##_names = {type##_words, ELEMENTS(type##_words)}

// clang-format off
DEFINE_NAMES(frame_kind, [FRAME_NATIVE] = "native", [FRAME_JAVA] = "java");
DEFINE_NAMES(code_origin,
	[ORIGIN_APPLICATION] = "application", [ORIGIN_SYSTEM] = "system", [ORIGIN_JDK] = "jdk", [ORIGIN_VM] = "vm");
DEFINE_NAMES(wait_kind,
	[WAIT_MUTEX] = "mutex", [WAIT_RWLOCK] = "rwlock", [WAIT_CONDVAR] = "condvar",
	[WAIT_SEMAPHORE] = "semaphore", [WAIT_BARRIER] = "barrier", [WAIT_ONCE] = "once", [WAIT_JOIN] = "join",
	[WAIT_FUTEX] = "futex", [WAIT_SPIN] = "spin", [WAIT_MONITOR] = "monitor",
	[WAIT_OBJECT_WAIT] = "object-wait", [WAIT_JAVA_LOCK] = "java-lock", [WAIT_PARK] = "park",
	[WAIT_CLASS_INIT] = "class-init", [WAIT_SAFEPOINT] = "safepoint", [WAIT_JNI_CRITICAL] = "jni-critical",
	[WAIT_FILE_LOCK] = "file-lock", [WAIT_CHILD] = "child", [WAIT_IO] = "io", [WAIT_SLEEP] = "sleep",
	[WAIT_KERNEL] = "kernel");
DEFINE_NAMES(owner_state,
	[OWNER_THREAD] = "thread", [OWNER_ENDED] = "ended", [OWNER_INVALID] = "invalid",
	[OWNER_PROCESS] = "process", [OWNER_UNMOUNTED] = "unmounted");
DEFINE_NAMES(thread_role, [ROLE_NATIVE] = "native", [ROLE_JAVA] = "java", [ROLE_VM] = "vm");
DEFINE_NAMES(finding_kind,
	[FINDING_STALL] = "stall", [FINDING_ABANDONED] = "abandoned", [FINDING_DEADLOCK] = "deadlock",
	[FINDING_CRASH] = "crash");
DEFINE_NAMES(progress, [PROGRESS_NONE] = "none", [PROGRESS_SPINNING] = "spinning", [PROGRESS_WORKING] = "working");
DEFINE_NAMES(report_source,
	[SOURCE_LIVE] = "live", [SOURCE_CORE] = "core", [SOURCE_HS_ERR] = "hs_err", [SOURCE_TOMBSTONE] = "tombstone");
// clang-format on

const char *name_of(const struct names *names, int value)
{
	return value >= 0 && (size_t)value < names->count ? names->words[value] : NULL;
}

int value_of(const struct names *names, const char *word)
{
	for (size_t i = 0; i < names->count; i++)
		if (streq(names->words[i], word))
			return (int)i;
	return -EINVAL;
}
