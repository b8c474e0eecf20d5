#include "report/options.h"

#include "base/text.h"

bool render_selects(const struct thread *thread, const struct render_options *options)
{
	pid_t tid;
	return !options->thread || (parse_pid(options->thread, &tid) >= 0 && tid == thread->tid) ||
	       glob_matches(options->thread, thread->name) ||
	       glob_matches(options->thread, thread->virtual_thread);
}

bool render_selects_any(const struct report *report, const struct render_options *options)
{
	FOREACH (thread, report->threads)
		if (render_selects(thread, options))
			return true;
	return !options->thread;
}
