#include "cli/options.h"

#include <stdarg.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/text.h"
#include "base/timespan.h"

/* An option is suggested for an unknown one that begins with the same letters, the more the better. */
#define LETTERS_FOR_SUGGESTION 3
#define LETTERS_FOR_BETTER_SUGGESTION 6

/* The command being parsed, so that an error can point to its help. */
static const char *command;

void usage_error(const char *format, ...)
{
	char message[1024];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	log_error("%s; see 'jhang %s%s--help'", message, command ?: "", command ? " " : "");
	exit(EXIT_USAGE);
}

static _Noreturn void reject_option(const char *argument, const struct option *options)
{
	const char *name = starts_with(argument, "--");
	size_t length = name ? strcspn(name, "=") : 0;
	const char *near = NULL;
	for (const struct option *option = options; option->name; option++) {
		if (optopt && option->val == optopt)
			usage_error("--%s takes no value", option->name);
		if (length >= LETTERS_FOR_SUGGESTION &&
		    !strncmp(option->name, name, LETTERS_FOR_SUGGESTION) &&
		    (!near || !strncmp(option->name, name, MIN(length, LETTERS_FOR_BETTER_SUGGESTION))))
			near = option->name;
	}
	if (optopt || !name)
		usage_error("unknown option '-%c'", optopt);
	if (near)
		usage_error("unknown option '--%.*s': did you mean --%s", (int)length, name, near);
	usage_error("unknown option '--%.*s'", (int)length, name);
}

int next_option(int argc, char **argv, const struct command_syntax *syntax)
{
	char short_options[64];
	snprintf(short_options, sizeof(short_options), ":h%s", syntax->short_options ?: "");
	command = argv[0];

	int option = getopt_long(argc, argv, short_options, syntax->long_options, NULL);
	if (option == 'h') {
		printf("%s  -h --help             Show this help\n\nSee the %s man page for details.\n",
		       syntax->help, syntax->man_page);
		exit(EXIT_SUCCESS);
	}
	if (option == ':')
		usage_error("%s needs a value", argv[optind - 1]);
	if (option == '?')
		reject_option(argv[optind - 1], syntax->long_options);
	return option;
}

void require_proc(void)
{
	struct stat status;
	if (lstat("/proc/self", &status) >= 0 || errno != ENOENT)
		return;
	log_error("/proc is not mounted: mount it with 'mount -t proc proc /proc'");
	exit(EXIT_CANNOT_INSPECT);
}

uint64_t option_span(const char *option, const char *text)
{
	uint64_t span;
	int r = timespan_parse(text, &span);
	if (r < 0)
		usage_error("%s: '%.100s' is %s; write a span such as 500ms, 2s or \"1min 30s\"", option,
		            text, r == -ERANGE ? "too long" : "not a span of time");
	return span;
}

pid_t option_pid(const char *text)
{
	pid_t pid;
	if (parse_pid(text, &pid) < 0)
		usage_error("'%.100s' is not a process id ('jhang ps' lists the JVMs)", text);
	return pid;
}

int option_choice(const char *option, const char *text, const char *const *choices)
{
	char list[256] = "";
	for (int i = 0; choices[i]; i++) {
		if (strcasecmp(text, choices[i]) == 0)
			return i;
		const char *separator = choices[i + 1] ? ", " : " or ";
		snprintf(list + strlen(list), sizeof(list) - strlen(list), "%s%s", i ? separator : "",
		         choices[i]);
	}
	usage_error("%s takes %s, not '%.100s'", option, list, text);
}

enum report_format option_text_or_json(const char *text)
{
	return option_choice("--format", text, STRINGS("text", "json")) ? FORMAT_JSON : FORMAT_TEXT;
}

void option_check_directory(const char *option, const char *path)
{
	struct stat status;
	int failure = 0;
	if (stat(path, &status) < 0)
		failure = errno;
	else if (!S_ISDIR(status.st_mode))
		failure = ENOTDIR;
	if (failure)
		usage_error("%s needs a directory, but '%.500s' gives: %s", option, path, strerror(failure));
}

static bool terminal_takes_colour(void)
{
	const char *no_color = getenv("NO_COLOR");
	return isatty(STDOUT_FILENO) && !(no_color && *no_color) && !streq(getenv("TERM"), "dumb");
}

struct output_options output_defaults(void)
{
	return (struct output_options){.render.colour = terminal_takes_colour()};
}

void take_output_option(int option, struct output_options *output)
{
	switch (option) {
	case OPTION_FORMAT:
		output->render.format =
			option_choice("--format", optarg, STRINGS("text", "json", "jstack", "dot", "html"));
		break;
	case OPTION_ALL:
		output->render.all = true;
		break;
	case OPTION_THREAD:
		if (!*optarg)
			usage_error("--thread needs a thread's id or name");
		output->render.thread = optarg;
		break;
	case OPTION_COLOR: {
		const bool colour[] = {terminal_takes_colour(), true, false};
		output->render.colour =
			colour[option_choice("--color", optarg, STRINGS("auto", "always", "never"))];
		break;
	}
	case OPTION_NO_PAGER:
		output->no_pager = true;
		break;
	}
}

void take_capture_option(int option, enum capture_method *method)
{
	if (option != OPTION_NO_STOP && option != OPTION_PTRACE)
		return;
	enum capture_method chosen = option == OPTION_PTRACE ? CAPTURE_STOP_ONLY : CAPTURE_SAMPLE_ONLY;
	if (*method != CAPTURE_SAMPLE_OR_STOP && *method != chosen)
		usage_error("--ptrace stops threads and --no-stop forbids that: give one of them");
	*method = chosen;
}

void take_symbol_option(int option, struct symbol_options *symbols)
{
	switch (option) {
	case OPTION_DEBUG_DIR:
		option_check_directory("--debug-dir", optarg);
		VECTOR_ADD(&symbols->debug_dirs, optarg);
		break;
	case OPTION_SYSROOT:
		option_check_directory("--sysroot", optarg);
		symbols->sysroot = optarg;
		break;
	case OPTION_DEBUGINFOD:
		if (!*(getenv("DEBUGINFOD_URLS") ?: ""))
			usage_error("--debuginfod needs the servers' addresses in $DEBUGINFOD_URLS");
		symbols->debuginfod = true;
		break;
	case OPTION_RUNTIME_LINES:
		symbols->runtime_lines = true;
		break;
	}
}

void symbol_options_done(struct symbol_options *symbols)
{
	free(symbols->debug_dirs.items);
}
