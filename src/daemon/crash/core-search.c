#include "daemon/crash/core-search.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <sys/wait.h>
#include <systemd/sd-messages.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "capture/core.h"
#include "daemon/crash/journal-search.h"

#define COREDUMP_DIRECTORY "/var/lib/systemd/coredump/"
#define SYSTEM_UID_MAX 999
/* Unless the wait status speaks of a core, an older one is taken for gcore's. */
#define RECENT_US (5 * SEC)

static bool was_dumped(const struct ending *ending)
{
	return ending->status > 0 && WCOREDUMP(ending->status);
}

static bool coredump_is_running(void)
{
	_cleanup_(closedirp) DIR *units = opendir("/run/systemd/units");
	for (const struct dirent *entry; units && (entry = readdir(units));)
		if (starts_with(entry->d_name, "invocation:systemd-coredump@"))
			return true;
	return false;
}

/* A status from an older kernel may fail to speak of a core, so systemd-coredump is always let finish. */
static bool await_entry(sd_journal *journal, uint64_t since, bool is_expected)
{
	uint64_t start = monotonic_us(), expected_at = start;
	do {
		if (sd_journal_seek_tail(journal) >= 0 && journal_step_back(journal, since))
			return true;
		if (is_expected || coredump_is_running())
			expected_at = monotonic_us();
		sd_journal_wait(journal, JOURNAL_LAG_US / 4);
	} while (monotonic_us() < MIN(start + CORE_PATIENCE_US, expected_at + JOURNAL_LAG_US));
	return false;
}

static void ask_systemd(const struct subject *subject, const struct crash_site *site,
                        const struct ending *ending, struct arena *arena, struct core_trace *trace)
{
	_cleanup_(sd_journal_closep) sd_journal *journal = journal_search(STRINGS(
		"MESSAGE_ID=" SD_MESSAGE_COREDUMP_STR, arena_printf(arena, "COREDUMP_PID=%d", subject->pid),
		arena_printf(arena, "COREDUMP_UID=%u", subject->uid)));
	if (!journal || !await_entry(journal, site->found_at, was_dumped(ending)))
		return;
	/* Anybody can write such an entry, so it may point nowhere else. */
	const char *path = journal_text(journal, "COREDUMP_FILENAME", arena),
		   *name = starts_with(path, COREDUMP_DIRECTORY);
	trace->file = name && !strchr(name, '/') ? path : NULL;

	/* A true one comes from the user of the process, or from one of the system's. */
	uint64_t sender, signal;
	if (parse_u64(journal_text(journal, "_UID", arena), 10, &sender) >= 0 &&
	    (sender == subject->uid || sender <= SYSTEM_UID_MAX) &&
	    parse_u64(journal_text(journal, "COREDUMP_SIGNAL", arena), 10, &signal) >= 0 && signal < NSIG)
		trace->signal = (int)signal;
}

static bool cores_get_a_pid(void)
{
	char text[8];
	return read_text_at(AT_FDCWD, "/proc/sys/kernel/core_uses_pid", text, sizeof(text)) > 0 &&
	       *text != '0';
}

/* As core(5) describes it. The time, the thread's name and the like become wildcards. */
static const char *expand_pattern(const char *pattern, const struct subject *subject, struct arena *arena)
{
	const char *text = "";
	bool has_pid = false;
	for (const char *at = pattern; *at; at++) {
		if (*at != '%' || !at[1] || *++at == '%')
			text = arena_printf(arena, "%s%c", text, *at);
		else if (*at == 'p' || *at == 'P')
			text = arena_printf(arena, "%s%d", text,
			                    *at == 'p' ? subject->namespace_pid : subject->pid);
		else if (*at == 'u')
			text = arena_printf(arena, "%s%u", text, subject->uid);
		else
			text = arena_printf(arena, "%s*", text);
		has_pid |= at > pattern && starts_with(at - 1, "%p");
	}
	return has_pid || !cores_get_a_pid() ? text
	                                     : arena_printf(arena, "%s.%d", text, subject->namespace_pid);
}

static bool is_core_of(const struct subject *subject, const struct crash_site *site, bool dumped,
                       const char *path)
{
	struct error error;
	_cleanup_(closep) int fd = crash_site_open(site, path, &error);
	_cleanup_(core_closep) struct core *core = NULL;
	return fd >= 0 && core_open(fd, &core, &error) >= 0 && core->target.pid == subject->namespace_pid &&
	       (dumped || core->time_us + RECENT_US >= site->lifetime.last_seen.since_epoch);
}

/* The listing only suggests names. Each is then opened with the rights of the process's user. */
static const char *find_file(const struct subject *subject, const struct crash_site *site, bool dumped,
                             const char *pattern, struct arena *arena)
{
	_cleanup_(freep) char *folder =
		crash_site_absolute_path(site, expand_pattern(pattern, subject, arena));
	char *name_pattern = strrchr(folder, '/');
	*name_pattern++ = '\0';
	_cleanup_(closedirp) DIR *listing = view_open_folder(&site->view, folder);
	for (const struct dirent *entry; listing && (entry = readdir(listing));) {
		if (fnmatch(name_pattern, entry->d_name, 0) != 0)
			continue;
		const char *path = arena_printf(arena, "%s/%s", folder, entry->d_name);
		if (is_core_of(subject, site, dumped, path))
			return utf8_repair_string(arena, path);
	}
	return NULL;
}

struct core_trace core_search(const struct subject *subject, const struct crash_site *site,
                              const struct ending *ending, bool no_files, struct arena *arena)
{
	struct core_trace trace = {.dumped = was_dumped(ending)};
	char pattern[256];
	if (read_text_at(AT_FDCWD, "/proc/sys/kernel/core_pattern", pattern, sizeof(pattern)) <= 0)
		return trace;
	pattern[strcspn(pattern, "\n")] = '\0';
	trace.pattern = utf8_repair_string(arena, pattern);
	trace.goes_to_systemd =
		contains(pattern, "systemd-coredump") || starts_with(pattern, "@/run/systemd/");
	if (trace.goes_to_systemd)
		ask_systemd(subject, site, ending, arena, &trace);
	else if (*pattern != '|' && *pattern != '@' && !no_files)
		trace.file = find_file(subject, site, trace.dumped, pattern, arena);
	return trace;
}
