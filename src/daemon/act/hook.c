#include "daemon/act/hook.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/select.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "daemon/common/log-queue.h"

#define HOOKS_MAX 8
#define EXIT_NOT_EXECUTED 127

struct hook {
	struct hooks *hooks;
	struct pending_report pending;
	char *program; /* set once it runs; a copy, since the configuration may be reloaded meanwhile */
};

static struct settings settings_for(const struct hook *hook)
{
	return service_settings(hook->hooks->service, &hook->pending.subject);
}

static void hook_free(struct hook *hook)
{
	pending_report_done(&hook->pending);
	free(hook->program);
	free(hook);
}

static void finish(struct hook *hook)
{
	struct hooks *hooks = hook->hooks;
	hooks->on_done(hooks->context, TAKE(hook->pending, PENDING_REPORT_EMPTY));
	VECTOR_REMOVE_VALUE(&hooks->queue, hook);
	hook_free(hook);
}

static void set_variable(const char *name, const char *value)
{
	_cleanup_(freep) char *text = printable(value);
	setenv(name, text, true);
}

static void set_environment(const struct pending_report *pending)
{
	const struct finding_brief *finding = pending_report_finding(pending);
	_cleanup_(freep) char *pid = xasprintf("%d", pending->subject.pid);
	set_variable("JHANG_PID", pid);
	set_variable("JHANG_KIND", pending_report_kind(pending));
	set_variable("JHANG_CAUSE", pending->hangs.items[0].cause);
	set_variable("JHANG_ID", finding->report_id);
	set_variable("JHANG_FINGERPRINT", finding->fingerprint);
	set_variable("JHANG_SUMMARY", finding->summary);
	set_variable("JHANG_UNIT", pending->subject.unit);
	set_variable("JHANG_HOST", pending->subject.host);
	set_variable("JHANG_CONTAINER", pending->subject.container);
	set_variable("JHANG_POD", pending->subject.pod);
	set_variable("JHANG_NAMESPACE", pending->subject.namespace);
	set_variable("JHANG_MAIN_CLASS", pending->subject.main_class);
	for (const char *const *name = STRINGS("NOTIFY_SOCKET", "WATCHDOG_PID", "WATCHDOG_USEC"); *name;
	     name++)
		unsetenv(*name);
}

/* The daemon ignores these signals, and has more descriptors than select() can take. */
static void restore_process_defaults(void)
{
	signal(SIGINT, SIG_DFL);
	signal(SIGHUP, SIG_DFL);
	signal(SIGPIPE, SIG_DFL);
	struct rlimit files;
	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){MIN(files.rlim_cur, FD_SETSIZE), files.rlim_max});
}

static int run_hook(void *context, void *answer)
{
	const struct hook *hook = context;
	_cleanup_(settings_done) struct settings settings = settings_for(hook);
	set_environment(&hook->pending);
	/* Its output joins our log, since stdout may carry the reports. */
	int fd = reopen_regular(hook->pending.report_fd);
	restore_process_defaults();
	if (fd >= 0 && dup2(fd, STDIN_FILENO) >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
		execv(settings.exec[0], settings.exec);
	*(int *)answer = errno;
	return EXIT_NOT_EXECUTED;
}

static void advance(struct hooks *hooks);

static void on_hook_done(void *context, int status, void *answer)
{
	struct hook *hook = context;
	struct hooks *hooks = hook->hooks;
	int error = *(int *)answer;
	if (error)
		log_queued(LOG_WARNING, "cannot run %s: %s; check Exec=", hook->program, strerror(error));
	else if (status < 0)
		log_queued(LOG_WARNING, "%s did not finish: %s", hook->program, worker_failure(status));
	else if (status > 0)
		log_queued(LOG_WARNING, "%s failed with status %d", hook->program, status);
	finish(hook);
	advance(hooks);
}

/* Returns whether the hook has to wait: for its program, or for its turn to run one. */
static bool start_hook(struct hook *hook, bool has_turn)
{
	struct hooks *hooks = hook->hooks;
	_cleanup_(settings_done) struct settings settings = settings_for(hook);
	if (!settings.exec)
		return false;
	if (hooks->service->options->dry_run) {
		log_queued(LOG_NOTICE, "dry run: would run %s for %s", settings.exec[0],
		           SUBJECT_LABEL(&hook->pending.subject));
		return false;
	}
	if (!has_turn)
		return true;
	struct worker_spec spec = {
		.work = run_hook,
		.done = on_hook_done,
		.context = hook,
		.answer_size = sizeof(int),
		.timeout_us = settings.exec_timeout_us,
		.keep_fds = {hook->pending.report_fd},
		.own_group = true,
	};
	if (!worker_start(&hooks->service->workers, &spec)) {
		log_queued(LOG_WARNING, "cannot run %s: %s", settings.exec[0], strerror(errno));
		return false;
	}
	hook->program = xstrdup(settings.exec[0]);
	return true;
}

static void advance(struct hooks *hooks)
{
	for (size_t i = 0; i < hooks->queue.count;) {
		struct hook *hook = hooks->queue.items[i];
		if (hook->program || start_hook(hook, i < HOOKS_MAX))
			i++;
		else
			finish(hook);
	}
}

void hooks_add(struct hooks *hooks, struct pending_report pending)
{
	struct hook *hook = xcalloc(1, sizeof(*hook));
	*hook = (struct hook){hooks, pending};
	VECTOR_ADD(&hooks->queue, hook);
	advance(hooks);
}

void hooks_done(struct hooks *hooks)
{
	FOREACH (hook, hooks->queue)
		hook_free(*hook);
	free(hooks->queue.items);
}
