#include "capture/core.h"

#include "base/text.h"
#include "base/utf8.h"
#include "inspect/follow.h"
#include "locks/libcs.h"
#include "stack/crash.h"

/* A core that is cut short has lost the libraries first, since they lie at the highest addresses. */
static void add_files_by_name(struct core *core, const struct inspect_options *options, struct report *report)
{
	FOREACH (mapping, core->target.maps.mappings) {
		if (!starts_with(mapping->path, "/") || mapping->file_offset || mapping->deleted ||
		    memory_read(&core->memory, mapping->start, &(char){0}, 1) >= 0)
			continue;
		int fd = binary_find_file(&(struct binary_request){
			mapping->path, .options = &options->symbols, .report = report});
		if (fd < 0)
			continue;
		core_add_file(core, mapping->path, fd);
		report_warn(report,
		            "the core lacks the build ids of libraries, so they were matched by name alone");
	}
}

/* A core has the first page of each library, with its build id, and mostly nothing else of its code. */
static void add_files(struct core *core, const struct inspect_options *options, struct report *report)
{
	_cleanup_(modules_done) struct modules modules = {&core->target, &options->symbols, report};
	const struct module *previous = NULL;
	FOREACH (mapping, core->target.maps.mappings) {
		const struct module *module = mapping->executable && mapping->path && *mapping->path != '['
		                                      ? modules_find(&modules, mapping->start)
		                                      : NULL;
		if (!module || TAKE(previous, module) == module)
			continue;
		struct binary_request request = module_request(&modules, module);
		int fd = options->symbols.no_files ? -ENOENT : binary_find_file(&request);
		uint8_t byte;
		if (fd >= 0)
			core_add_file(core, mapping->path, fd);
		else if (memory_read(&core->memory, module->eh_frame_hdr, &byte, 1) < 0)
			report_warn_partial(
				report,
				"%s is not in the core and was not found, so stacks end there. Give "
				"--sysroot or --debug-dir",
				module->path);
	}
}

static void take_threads(struct inspection *inspection, struct core *core)
{
	/* gcore writes the tids that it saw, and locks hold those of the process's own namespace. */
	struct module *libc = libc_find(&inspection->snapshot.modules);
	FOREACH (thread, core->threads) {
		pid_t inner = libc_thread_tid_at_pointer(&inspection->snapshot.modules, libc,
		                                         thread->saved.thread_pointer);
		inspection_add(inspection, thread->tid, inner > 0 ? inner : thread->tid);
	}
	snapshot_refresh(&inspection->snapshot);
	const struct core_thread *saved = core->threads.items;
	FOREACH_INSPECTED (thread, inspection) {
		struct thread_copy copy;
		core_copy_thread(core, saved++, &copy);
		inspection_take(inspection, thread, &copy);
		if (streq(thread->thread.model.name, ""))
			thread->thread.model.name = NULL;
	}
}

/* A lock or an owner that the core leaves out looks the same as one that is gone. */
static void doubt_missing_owner(struct core *core, struct wait *wait)
{
	if (wait_owner_is_lost(wait) && (core->truncated || (maps_find(&core->target.maps, wait->address) &&
	                                                     !core_holds(core, wait->address))))
		wait->owner_state = OWNER_UNKNOWN;
}

int inspect_core(int fd, const struct inspect_options *options, struct report **ret, struct error *error)
{
	_cleanup_(core_closep) struct core *core = NULL;
	int r = core_open(fd, &core, error);
	if (r < 0)
		return r;
	_cleanup_(report_freep) struct report *report = report_new();
	report->capture.source = SOURCE_CORE;
	report->time_us = core->time_us;
	report->process = (struct process_info){core->target.pid, core->uid,
	                                        utf8_repair_string(&report->arena, core->exe)};
	if (core->truncated)
		report_warn_partial(report, "the core file is cut short, so stacks and locks may be missing");
	if (!options->symbols.no_files)
		add_files_by_name(core, options, report);
	add_files(core, options, report);

	_cleanup_(inspection_done) struct inspection inspection;
	inspection_init(&inspection, &core->target, options, report);
	inspection.snapshot.keeps_stacks = true;
	inspection_identify(&inspection);
	take_threads(&inspection, core);
	struct inspected *signalled = (struct inspected *)inspection.snapshot.threads.items[0];
	follow_virtual_threads(&inspection);
	follow_take(&inspection);
	inspection_tidy(&inspection);
	inspection_sample(&inspection, &(struct tid_set){0});
	signalled->observed.crash =
		crash_from_signal(&inspection.snapshot, &signalled->thread, &core->signal);
	libc_explain_abort(&inspection.snapshot, &signalled->thread, signalled->observed.crash);
	FOREACH_WITH_UNMOUNTED (thread, &inspection) {
		doubt_missing_owner(core, &thread->thread.wait);
		/* A core is of one instant. A thread that had left the kernel may have been leaving its wait.
		 */
		thread->observed.confirmation = thread->observed.crash || thread->thread.state != 'R' ||
		                                wait_has(&thread->thread.wait, TRAIT_RECHECKS);
	}
	inspection_conclude(&inspection);
	*ret = TAKE_PTR(report);
	return 0;
}
