#include "report/details.h"

#include <time.h>

#include "base/hash.h"
#include "base/text.h"
#include "base/timespan.h"

static void add(struct detail_lines *lines, const char *label, const char *text)
{
	if (text)
		VECTOR_ADD(lines, (struct detail_line){label, text});
}

static const char *describe_time(struct arena *arena, uint64_t time_us)
{
	char text[64];
	struct tm parts;
	if (!time_us || !localtime_r(&(time_t){time_us / SEC}, &parts))
		return NULL;
	return arena_strndup(arena, text, strftime(text, sizeof(text), "%F %T %Z", &parts));
}

static const char *describe_capture(struct arena *arena, const struct capture_info *capture)
{
	static const char *const files[] = {
		[SOURCE_CORE] = "from a core file",
		[SOURCE_HS_ERR] = "from an hs_err log",
		[SOURCE_TOMBSTONE] = "from a tombstone",
		[SOURCE_EXIT] = "after the process had ended",
	};
	if (capture->source == SOURCE_THREAD_DUMP)
		return arena_printf(arena, "from %s", text_count(arena, capture->dumps, "thread dump"));
	if (capture->source != SOURCE_LIVE)
		return files[capture->source];
	const char *sampled = NULL, *stopped = "no thread was stopped";
	if (capture->threads_sampled)
		sampled = arena_printf(arena, "%s sampled with perf events",
		                       text_count(arena, capture->threads_sampled, "running thread"));
	if (capture->threads_stopped)
		stopped = arena_printf(arena, "%s stopped with ptrace, for at most %s",
		                       text_count(arena, capture->threads_stopped, "thread"),
		                       timespan_format(capture->longest_pause_us).text);
	return text_join(arena, sampled, "; ", stopped);
}

static const char *describe_heap(struct arena *arena, const struct process_info *process)
{
	if (!process->heap_max)
		return NULL;
	return arena_printf(arena, "%ju of at most %ju MiB in use", (uintmax_t)(process->heap_used / MIB),
	                    (uintmax_t)(process->heap_max / MIB));
}

struct detail_lines details_of(struct outline *outline)
{
	const struct report *report = outline->report;
	struct arena *arena = &outline->arena;
	struct detail_lines lines = {0};
	add(&lines, "Host", report->process.place.host);
	add(&lines, "Executable", report->process.exe);
	add(&lines, "JVM", text_join(arena, report->process.jvm_name, " ", report->process.jvm_version));
	add(&lines, "C library", report->process.libc);
	add(&lines, "Heap", describe_heap(arena, &report->process));
	add(&lines, "Taken",
	    text_join(arena, describe_time(arena, report->time_us), "; ",
	              describe_capture(arena, &report->capture)));
	add(&lines, "Report", report->id);
	if (report->findings.count)
		add(&lines, "Fingerprint", report->findings.items[0].fingerprint);
	return lines;
}

struct detail_lines details_build_ids(struct outline *outline)
{
	_cleanup_(map_done) struct map listed = {0};
	struct detail_lines lines = {0};
	bool brief = outline->options->brief;
	FOREACH (group, outline->groups) {
		const struct thread *thread = (*group)->members.items[0];
		if (brief && (*group)->standing != STANDING_AT_FAULT)
			break;
		FOREACH (index, (*group)->shown) {
			const struct frame *frame = thread->frames.items[*index];
			if (!frame->build_id ||
			    (brief && (frame->function || frame->origin != ORIGIN_APPLICATION)))
				continue;
			uint64_t hash = hash_string(hash_string(HASH_START, frame->build_id), frame->module);
			if (map_get(&listed, hash))
				continue;
			map_put(&listed, hash, outline);
			const char *label = lines.count ? NULL : "Build ids";
			add(&lines, label, text_join(&outline->arena, frame->build_id, " ", frame->module));
		}
	}
	return lines;
}
