/* The text report: the verdict, the stacks, then what a bug report needs to name. */
#include <time.h>

#include "base/hash.h"
#include "base/text.h"
#include "base/timespan.h"
#include "report/formats.h"
#include "report/page.h"

#define LABEL_WIDTH 13

static void print_detail(struct page *page, const char *label, const char *text)
{
	if (!text)
		return;
	page_put(page, STYLE_FAINT, label);
	page_pad(page, LABEL_WIDTH);
	page_put(page, STYLE_PLAIN, text);
	page_end_line(page);
}

static const char *join(struct arena *arena, const char *first, const char *separator, const char *second)
{
	if (!first || !second)
		return first ?: second;
	return arena_printf(arena, "%s%s%s", first, separator, second);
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
	return join(arena, sampled, "; ", stopped);
}

static const char *describe_heap(struct arena *arena, const struct process_info *process)
{
	if (!process->heap_max)
		return NULL;
	return arena_printf(arena, "%ju of at most %ju MiB in use", (uintmax_t)(process->heap_used / MIB),
	                    (uintmax_t)(process->heap_max / MIB));
}

static void print_details(struct page *page)
{
	const struct report *report = page->outline.report;
	struct arena *arena = &page->outline.arena;
	print_detail(page, "Host:", report->process.place.host);
	print_detail(page, "Executable:", report->process.exe);
	print_detail(page, "JVM:", join(arena, report->process.jvm_name, " ", report->process.jvm_version));
	print_detail(page, "C library:", report->process.libc);
	print_detail(page, "Heap:", describe_heap(arena, &report->process));
	print_detail(page, "Taken:",
	             join(arena, describe_time(arena, report->time_us), "; ",
	                  describe_capture(arena, &report->capture)));
	print_detail(page, "Report:", report->id);
	if (report->findings.count)
		print_detail(page, "Fingerprint:", report->findings.items[0].fingerprint);
}

/* Those of the libraries in the stacks above; in a brief report, only where an offset needs one. */
static void print_build_ids(struct page *page)
{
	_cleanup_(map_done) struct map listed = {0};
	bool brief = page->outline.options->brief;
	const char *label = "Build ids:";
	FOREACH (group, page->outline.groups) {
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
			map_put(&listed, hash, page);
			if (brief && *label)
				page_end_line(page);
			print_detail(page, TAKE(label, ""),
			             join(&page->outline.arena, frame->build_id, " ", frame->module));
		}
	}
}

void render_text(const struct report *report, const struct render_options *options, FILE *out)
{
	struct page page = {.outline = outline_of(report, options), .out = out};
	outline_group(&page.outline);
	print_verdict(&page);
	if (options->note) {
		page_end_line(&page);
		page_put(&page, STYLE_PLAIN, options->note);
		page_end_line(&page);
	}
	print_threads(&page);
	if (!options->brief) {
		page_end_line(&page);
		print_details(&page);
	}
	print_build_ids(&page);
	outline_done(&page.outline);
}
