#include "daemon/reaction.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/select.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "daemon/notice.h"
#include "daemon/target.h"
#include "model/names.h"

#define HOOKS_MAX 8
#define EXIT_NOT_EXECUTED 127

struct reaction {
	struct manager *manager;
	struct dispatch dispatch;
	char *program; /* set once it runs; a copy, since the configuration may be reloaded meanwhile */
};

static struct settings settings_for(const struct reaction *reaction)
{
	struct process_info process = subject_process(&reaction->dispatch.subject);
	return config_settings(&reaction->manager->config, &process);
}

static void mark_stored(const struct reaction *reaction)
{
	struct target *target = target_find(reaction->manager, reaction->dispatch.subject.pid);
	if (!target || !subject_equal(&target->subject, &reaction->dispatch.subject))
		return;
	FOREACH (hang, reaction->dispatch.hangs)
		hangs_mark_stored(&target->hangs, &target->tracker, hang);
}

static void reaction_free(struct reaction *reaction)
{
	dispatch_done(&reaction->dispatch);
	free(reaction->program);
	free(reaction);
}

static void finish(struct reaction *reaction)
{
	mark_stored(reaction);
	VECTOR_REMOVE_VALUE(&reaction->manager->reactions, reaction);
	reaction_free(reaction);
}

static void set_variable(const char *name, const char *value)
{
	_cleanup_(freep) char *text = printable(value);
	setenv(name, text, true);
}

static void set_environment(const struct dispatch *dispatch)
{
	const struct finding_brief *finding = &dispatch->hangs.items[0].finding;
	_cleanup_(freep) char *pid = xasprintf("%d", dispatch->subject.pid);
	set_variable("JHANG_PID", pid);
	set_variable("JHANG_KIND", name_of(&finding_kind_names, finding->kind));
	set_variable("JHANG_ID", finding->report_id);
	set_variable("JHANG_FINGERPRINT", finding->fingerprint);
	set_variable("JHANG_SUMMARY", finding->summary);
	set_variable("JHANG_UNIT", dispatch->subject.unit);
	set_variable("JHANG_MAIN_CLASS", dispatch->subject.main_class);
	for (const char *const *name = STRINGS("NOTIFY_SOCKET", "WATCHDOG_PID", "WATCHDOG_USEC"); *name;
	     name++)
		unsetenv(*name);
}

static void restore_process_defaults(void)
{
	signal(SIGINT, SIG_DFL);
	signal(SIGHUP, SIG_DFL);
	signal(SIGPIPE, SIG_DFL);
	struct rlimit files;
	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){MIN(files.rlim_cur, FD_SETSIZE), files.rlim_max});
}

static int run_hook(void *context, void *shared)
{
	const struct reaction *reaction = context;
	_cleanup_(settings_done) struct settings settings = settings_for(reaction);
	set_environment(&reaction->dispatch);
	/* Its output joins our log, since stdout may carry the reports. */
	int fd = reopen_regular(reaction->dispatch.report_fd);
	restore_process_defaults();
	if (fd >= 0 && dup2(fd, STDIN_FILENO) >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
		execv(settings.exec[0], settings.exec);
	*(int *)shared = errno;
	return EXIT_NOT_EXECUTED;
}

static void advance(struct manager *manager);

static void on_hook_done(void *context, int status, void *shared)
{
	struct reaction *reaction = context;
	struct manager *manager = reaction->manager;
	int error = *(int *)shared;
	if (error)
		notice(LOG_WARNING, "cannot run %s: %s; check Exec=", reaction->program, strerror(error));
	else if (status < 0)
		notice(LOG_WARNING, "%s did not finish: %s", reaction->program, worker_failure(status));
	else if (status > 0)
		notice(LOG_WARNING, "%s failed with status %d", reaction->program, status);
	finish(reaction);
	advance(manager);
}

/* Returns whether the reaction has to wait: for its program, or for its turn to run one. */
static bool start_hook(struct reaction *reaction, bool has_turn)
{
	struct manager *manager = reaction->manager;
	_cleanup_(settings_done) struct settings settings = settings_for(reaction);
	if (!settings.exec)
		return false;
	if (manager->options->dry_run) {
		notice(LOG_NOTICE, "dry run: would run %s for %s", settings.exec[0],
		       SUBJECT_LABEL(&reaction->dispatch.subject));
		return false;
	}
	if (!has_turn)
		return true;
	struct worker_spec spec = {
		.work = run_hook,
		.done = on_hook_done,
		.context = reaction,
		.shared_size = sizeof(int),
		.timeout_us = settings.exec_timeout_us,
		.keep_fds = {reaction->dispatch.report_fd},
		.own_group = true,
	};
	if (!worker_start(&manager->workers, &spec)) {
		notice(LOG_WARNING, "cannot run %s: %s", settings.exec[0], strerror(errno));
		return false;
	}
	reaction->program = xstrdup(settings.exec[0]);
	return true;
}

/* Those that run are always at the front. */
static void advance(struct manager *manager)
{
	for (size_t i = 0; i < manager->reactions.count;) {
		struct reaction *reaction = manager->reactions.items[i];
		if (reaction->program || start_hook(reaction, i < HOOKS_MAX))
			i++;
		else
			finish(reaction);
	}
}

void reaction_start(struct manager *manager, struct dispatch dispatch)
{
	struct reaction *reaction = xcalloc(1, sizeof(*reaction));
	*reaction = (struct reaction){manager, dispatch};
	VECTOR_ADD(&manager->reactions, reaction);
	advance(manager);
}

void reactions_done(struct manager *manager)
{
	FOREACH (reaction, manager->reactions)
		reaction_free(*reaction);
	free(manager->reactions.items);
}
