#include <ctype.h>
#include <fcntl.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/pager.h"
#include "cli/verbs.h"

static const struct verb {
	const char *name, *operands, *purpose;
	int (*run)(int argc, char **argv);
} verbs[] = {
	{"dump", "PID...", "Inspect processes now; the word dump may be left out", verb_dump},
	{"watch", "", "Watch every JVM, and log each hang to the journal", verb_watch},
	{"ps", "", "List the JVMs on this machine", verb_ps},
	{"list", "[MATCH]", "List the reports in the journal", verb_list},
	{"info", "[MATCH]", "Show a report from the journal", verb_info},
	{"explain", "FILE", "Explain thread dumps, a core, a crash log or a JSON report", verb_explain},
};

static int print_help(void)
{
	puts("Usage: jhang [OPTION...] PID...\n"
	     "       jhang COMMAND [OPTION...]\n\n"
	     "Finds out why a JVM hangs, across Java, the VM and native code.\n\n"
	     "Commands:");
	for (size_t i = 0; i < ELEMENTS(verbs); i++)
		printf("  %s %-*s %s\n", verbs[i].name, 14 - (int)strlen(verbs[i].name), verbs[i].operands,
		       verbs[i].purpose);
	puts("\nOptions:\n"
	     "  -h --help       Show this help; after a command, that command's options\n"
	     "     --version    Show the version\n\n"
	     "Exit status: 0 nothing found, 1 could not inspect, 2 usage, 3 stall,\n"
	     "4 deadlock, abandoned lock or crash.\n\n"
	     "See the jhang(1) man page for details.");
	return EXIT_SUCCESS;
}

static const struct verb *find_verb(const char *name)
{
	for (size_t i = 0; i < ELEMENTS(verbs); i++)
		if (streq(verbs[i].name, name))
			return &verbs[i];
	return NULL;
}

/* As with systemd's tools, options may come before the command, where they cannot be taking it as a value. */
static int verb_position(int argc, char **argv)
{
	int at = 1;
	while (at + 1 < argc && starts_with(argv[at], "--") &&
	       (contains(argv[at], "=") || equals_any(argv[at], STRINGS("--no-pager", "--merge", "--all"))))
		at++;
	return at;
}

static int dispatch(int argc, char **argv)
{
	if (argc < 2)
		usage_error("name a process id or a command ('jhang ps' lists the JVMs)");
	if (streq(argv[1], "help") && argc > 2 && find_verb(argv[2]))
		return find_verb(argv[2])->run(2, (char *[]){argv[2], "--help", NULL});
	if (equals_any(argv[1], STRINGS("-h", "--help", "help")))
		return print_help();
	if (streq(argv[1], "--version")) {
		puts("jhang " JHANG_VERSION);
		return EXIT_SUCCESS;
	}

	int at = verb_position(argc, argv);
	char *word = argv[at];
	const struct verb *verb = find_verb(word);
	if (verb) {
		memmove(argv + 2, argv + 1, (at - 1) * sizeof(*argv));
		argv[1] = word;
		return verb->run(argc - 1, argv + 1);
	}
	if (*word != '-' && !isdigit((unsigned char)*word)) {
		if (access(word, F_OK) == 0)
			usage_error("'%.200s' is a file: read it with 'jhang explain FILE'", word);
		usage_error("'%.200s' is neither a process id nor a command", word);
	}
	argv[0] = "dump";
	return verb_dump(argc, argv);
}

/* Otherwise the next file to be opened would get its number, and with it every message. */
static void reserve_closed_stderr(void)
{
	if (fcntl(STDERR_FILENO, F_GETFD) >= 0)
		return;
	int fd = open("/dev/null", O_RDONLY);
	if (fd >= 0 && fd != STDERR_FILENO) {
		dup2(fd, STDERR_FILENO);
		close(fd);
	}
}

int main(int argc, char **argv)
{
	reserve_closed_stderr();
	int status = dispatch(argc, argv);
	int r = pager_close();
	if (r < 0) {
		log_error("cannot write the output: %s", strerror(-r));
		return MAX(status, EXIT_CANNOT_INSPECT);
	}
	return status;
}
