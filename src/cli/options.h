/* Option parsing that the commands share. Every function here that meets a bad argument names the cause and
 * the cure, and exits with EXIT_USAGE. */
#pragma once

#include <getopt.h>

#include "inspect/inspect.h"
#include "report/render.h"

enum {
	OPTION_FORMAT = 0x100,
	OPTION_ALL,
	OPTION_THREAD,
	OPTION_COLOR,
	OPTION_NO_PAGER,
	OPTION_DEBUG_DIR,
	OPTION_SYSROOT,
	OPTION_DEBUGINFOD,
	OPTION_RUNTIME_LINES,
	OPTION_NO_STOP,
	OPTION_PTRACE,
	OPTION_OWN, /* the first value that a command may use for its own */
};

// clang-format off
#define HELP_OPTION {"help", no_argument, NULL, 'h'}
#define FORMAT_OPTION {"format", required_argument, NULL, OPTION_FORMAT}
#define NO_PAGER_OPTION {"no-pager", no_argument, NULL, OPTION_NO_PAGER}
#define OUTPUT_OPTIONS \
	FORMAT_OPTION, \
	NO_PAGER_OPTION, \
	{"all", no_argument, NULL, OPTION_ALL}, \
	{"thread", required_argument, NULL, OPTION_THREAD}, \
	{"color", required_argument, NULL, OPTION_COLOR}
#define SYMBOL_OPTIONS \
	{"debug-dir", required_argument, NULL, OPTION_DEBUG_DIR}, \
	{"sysroot", required_argument, NULL, OPTION_SYSROOT}, \
	{"debuginfod", no_argument, NULL, OPTION_DEBUGINFOD}, \
	{"runtime-lines", no_argument, NULL, OPTION_RUNTIME_LINES}
#define CAPTURE_OPTIONS \
	{"no-stop", no_argument, NULL, OPTION_NO_STOP}, \
	{"ptrace", no_argument, NULL, OPTION_PTRACE}

#define NO_PAGER_HELP \
	"     --no-pager         Do not pipe the output into a pager\n"
#define OUTPUT_HELP \
	"     --format=FORMAT    text (the default), json, jstack, dot or html\n" \
	"     --all              Fold no threads and hide no frames\n" \
	"     --thread=TID|NAME  Show only these threads; a name may hold * and ?\n" \
	"     --color=WHEN       auto (the default), always or never\n" \
	NO_PAGER_HELP
#define SYMBOL_HELP \
	"     --debug-dir=DIR    Look for binaries and debug files in DIR; may be repeated\n" \
	"     --sysroot=DIR      Look for the target's files under DIR\n" \
	"     --debuginfod       Ask the servers in $DEBUGINFOD_URLS for debug files\n" \
	"     --runtime-lines    Give source lines for libjvm and libc too (slower)\n"
#define CAPTURE_HELP \
	"     --no-stop          Never stop a thread with ptrace\n" \
	"     --ptrace           Stop running threads with ptrace, and use no perf events\n"
// clang-format on

struct command_syntax {
	const char *help;                  /* usage, purpose and options; the line on --help is added */
	const char *man_page;              /* "jhang(1)" */
	const char *short_options;         /* besides h; may be NULL */
	const struct option *long_options; /* with HELP_OPTION, and ending with {0} */
};

/* getopt_long that answers --help and bad options itself. argv[0] is the command's name. Returns -1 at the
 * end, with the operands from optind on. */
int next_option(int argc, char **argv, const struct command_syntax *syntax);

/* The message, then where to find help. */
_Noreturn void usage_error(const char *format, ...) _printf_(1, 2);

/* Exits with EXIT_CANNOT_INSPECT if /proc is not mounted. Even a file is opened through it. */
void require_proc(void);

/* `option` is for the message: "--window". */
uint64_t option_span(const char *option, const char *text);
pid_t option_pid(const char *text);
/* The index of the text among the choices, which STRINGS() makes. */
int option_choice(const char *option, const char *text, const char *const *choices);
/* For commands that print only FORMAT_TEXT or FORMAT_JSON. */
enum report_format option_text_or_json(const char *text);
void option_check_directory(const char *option, const char *path);

struct output_options {
	struct render_options render;
	bool no_pager;
};

/* Text, in colour if stdout is a terminal and NO_COLOR allows. */
struct output_options output_defaults(void);

/* These take what next_option returned, with optarg, and ignore options that are not theirs. */
void take_output_option(int option, struct output_options *output);
void take_capture_option(int option, enum capture_method *method);
void take_symbol_option(int option, struct symbol_options *symbols);
void symbol_options_done(struct symbol_options *symbols);
