#include "cli/pager.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/text.h"

static pid_t pager;
static int saved_stderr = -1;

static const char *chosen_pager(void)
{
	return getenv("SYSTEMD_PAGER") ?: getenv("PAGER");
}

static _Noreturn void exec_pager(void)
{
	/* Quit if one screen is enough, pass colours, leave the text on the screen, and quit on Ctrl-C. */
	setenv("LESS", getenv("SYSTEMD_LESS") ?: "FRXMK", 1);
	/* A sudo rule that allows jhang must not hand out a root shell through the pager. */
	bool secure = getenv("SUDO_UID");
	if (secure)
		setenv("LESSSECURE", "1", 1);
	else if (chosen_pager())
		execl("/bin/sh", "sh", "-c", "eval \"$1\"; [ $? != 127 ] || exec cat", "jhang",
		      chosen_pager(), NULL);
	execlp("less", "less", NULL);
	if (!secure)
		execlp("more", "more", NULL);
	execlp("cat", "cat", NULL);
	_exit(EXIT_FAILURE);
}

void pager_open(const struct output_options *output)
{
	/* A page is not read in a terminal, and a pager would mix errors into it. */
	if (output->render.format == FORMAT_HTML)
		return;
	int ends[2];
	if (pager || output->no_pager || !isatty(STDOUT_FILENO) || streq(getenv("TERM") ?: "dumb", "dumb") ||
	    equals_any(chosen_pager(), STRINGS("", "cat")) || pipe2(ends, O_CLOEXEC) < 0)
		return;

	fflush(NULL);
	pager = fork();
	if (pager == 0) {
		dup2(ends[0], STDIN_FILENO);
		exec_pager();
	}
	if (pager > 0) {
		/* Quitting the pager early must not change the exit status. */
		signal(SIGPIPE, SIG_IGN);
		dup2(ends[1], STDOUT_FILENO);
		if (isatty(STDERR_FILENO)) {
			saved_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
			dup2(ends[1], STDERR_FILENO);
		}
	}
	close(ends[0]);
	close(ends[1]);
}

int pager_close(void)
{
	bool failed = fflush(stdout) != 0 || ferror(stdout);
	int r = failed && errno != EPIPE ? negative_errno() : 0;
	if (pager <= 0)
		return r;

	close(STDOUT_FILENO);
	if (saved_stderr >= 0)
		dup2(saved_stderr, STDERR_FILENO);
	/* Ctrl-C is for the pager, which has the terminal to restore. */
	signal(SIGINT, SIG_IGN);
	TEMP_FAILURE_RETRY(waitpid(pager, NULL, 0));
	return 0;
}
