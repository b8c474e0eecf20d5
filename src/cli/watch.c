#include "base/text.h"
#include "base/timespan.h"
#include "cli/options.h"
#include "cli/verbs.h"
#include "config/load.h"
#include "daemon/daemon.h"

enum {
	OPTION_PID = OPTION_OWN,
	OPTION_CONFIG,
	OPTION_INTERVAL,
	OPTION_THRESHOLD,
	OPTION_OUTPUT,
	OPTION_STATE_DIR,
	OPTION_METRICS_FILE,
	OPTION_DRY_RUN,
	OPTION_CHECK_CONFIG,
};

// clang-format off
static const struct command_syntax syntax = {
	.help = "Usage: jhang watch [OPTION...]\n\n"
		"Watches every JVM that it can see until SIGTERM or SIGINT, reports each hang or crash once,\n"
		"and says when a hang ends. SIGHUP reloads the configuration.\n\n"
		"Options:\n"
		"     --pid=PID          Watch only this process; may be repeated\n"
		"     --config=FILE      Read FILE and FILE.d/*.conf, not /etc/jhang/jhang.conf\n"
		"     --interval=SPAN    How often to sample (default 5s)\n"
		"     --threshold=SPAN   How long a wait must last to be reported (default 30s)\n"
		"     --output=WHERE     journal (the default), stdout or both\n"
		"     --format=FORMAT    For stdout: text (the default) or json\n"
		"     --state-dir=DIR    Where to note the hangs that a restart must not report again\n"
		"     --metrics-file=FILE\n"
		"                        Keep metrics there, in Prometheus's text format\n"
		"     --dry-run          Report, but only say which actions would follow\n"
		"     --check-config     Print the settings, or what is wrong with them, and exit\n"
		CAPTURE_HELP,
	.man_page = "jhang.service(8)",
	.long_options = (const struct option[]){
		{"pid", required_argument, NULL, OPTION_PID},
		{"config", required_argument, NULL, OPTION_CONFIG},
		{"interval", required_argument, NULL, OPTION_INTERVAL},
		{"threshold", required_argument, NULL, OPTION_THRESHOLD},
		{"output", required_argument, NULL, OPTION_OUTPUT},
		{"state-dir", required_argument, NULL, OPTION_STATE_DIR},
		{"metrics-file", required_argument, NULL, OPTION_METRICS_FILE},
		{"dry-run", no_argument, NULL, OPTION_DRY_RUN},
		{"check-config", no_argument, NULL, OPTION_CHECK_CONFIG},
		CAPTURE_OPTIONS, FORMAT_OPTION, HELP_OPTION, {0},
	},
};
// clang-format on

static uint64_t option_period(const char *option, const char *text)
{
	uint64_t span = option_span(option, text);
	if (span < SPAN_MIN_US || span > SPAN_MAX_US)
		usage_error("%s takes a span between 10ms and 365d, not '%s'", option, text);
	return span;
}

static const char *option_path(const char *option, const char *text)
{
	if (!*text)
		usage_error("%s needs a path", option);
	return text;
}

static void take_output(const char *text, struct daemon_options *options)
{
	enum {
		JOURNAL,
		STDOUT,
		BOTH
	};
	int choice = option_choice("--output", text, STRINGS("journal", "stdout", "both"));
	options->to_stdout = choice != JOURNAL;
	options->copy_to_journal = choice == BOTH;
}

static int check_config(const struct daemon_options *options)
{
	_cleanup_(config_done) struct config config = {0};
	struct error error;
	if (config_load(&config, options->config_path, &error) < 0) {
		log_error("%s", error.message);
		return EXIT_FAILURE;
	}
	FOREACH (warning, config.warnings)
		log_warning("%s", *warning);
	config_print(&config, stdout);
	return config.warnings.count ? EXIT_FAILURE : EXIT_SUCCESS;
}

int verb_watch(int argc, char **argv)
{
	_cleanup_(vector_done) struct pid_vector pids = {0};
	struct daemon_options options = {0};
	bool only_check = false;
	for (int option; (option = next_option(argc, argv, &syntax)) >= 0;)
		switch (option) {
		case OPTION_PID:
			VECTOR_ADD(&pids, option_pid(optarg));
			break;
		case OPTION_CONFIG:
			options.config_path = optarg;
			break;
		case OPTION_INTERVAL:
			options.interval_us = option_period("--interval", optarg);
			break;
		case OPTION_THRESHOLD:
			options.threshold_us = option_period("--threshold", optarg);
			break;
		case OPTION_OUTPUT:
			take_output(optarg, &options);
			break;
		case OPTION_STATE_DIR:
			options.state_directory = option_path("--state-dir", optarg);
			break;
		case OPTION_METRICS_FILE:
			options.metrics_file = option_path("--metrics-file", optarg);
			break;
		case OPTION_FORMAT:
			options.format = option_text_or_json(optarg);
			break;
		case OPTION_DRY_RUN:
			options.dry_run = true;
			break;
		case OPTION_CHECK_CONFIG:
			only_check = true;
			break;
		default:
			take_capture_option(option, &options.method);
		}
	if (optind < argc)
		usage_error("unexpected argument '%s'; name a process with --pid=PID", argv[optind]);
	if (!only_check)
		require_proc();
	options.pids = pids;
	return only_check ? check_config(&options) : daemon_run(&options);
}
