#include "base/text.h"
#include "cli/job.h"
#include "cli/jvms.h"
#include "cli/verbs.h"
#include "config/load.h"

enum {
	OPTION_WINDOW = OPTION_OWN,
	OPTION_JOURNAL,
	OPTION_CONFIG,
	OPTION_UNIT,
	OPTION_CONTAINER,
	OPTION_POD,
	OPTION_ALL_JVMS,
};

// clang-format off
static const struct command_syntax syntax = {
	.help = "Usage: jhang [dump] [OPTION...] PID...\n"
		"       jhang [dump] [OPTION...] --unit=NAME | --container=NAME | --pod=NAME | --all-jvms\n\n"
		"Inspects processes now, and prints a report on each.\n\n"
		"Options:\n"
		"  -u --unit=NAME        Inspect the JVMs of a systemd unit; may be repeated\n"
		"     --container=NAME   Inspect those of a container, named as in 'jhang ps'\n"
		"     --pod=NAME         Inspect those of a pod, or of NAMESPACE/POD\n"
		"     --all-jvms         Inspect every JVM on this machine\n"
		"     --window=SPAN      How long to observe (default 1s; 3s for a still pool or GPU call)\n"
		"     --config[=FILE]    Apply the Watch and Ignore rules of the daemon, or of FILE\n"
		"     --journal          Also log the report to the journal\n"
		CAPTURE_HELP SYMBOL_HELP OUTPUT_HELP,
	.man_page = "jhang(1)",
	.short_options = "u:",
	.long_options = (const struct option[]){
		{"unit", required_argument, NULL, OPTION_UNIT},
		{"container", required_argument, NULL, OPTION_CONTAINER},
		{"pod", required_argument, NULL, OPTION_POD},
		{"all-jvms", no_argument, NULL, OPTION_ALL_JVMS},
		{"window", required_argument, NULL, OPTION_WINDOW},
		{"journal", no_argument, NULL, OPTION_JOURNAL},
		{"config", optional_argument, NULL, OPTION_CONFIG},
		CAPTURE_OPTIONS, SYMBOL_OPTIONS, OUTPUT_OPTIONS, HELP_OPTION, {0},
	},
};
// clang-format on

struct configured_rules {
	struct rule_source source; /* first, since the inspection points to it */
	struct config config;
	struct settings settings;
};

struct dump {
	struct job model; /* what each process's job starts as */
	struct pid_vector pids;
	struct configured_rules rules;
	VECTOR(struct jvm_choice) choices;
};

static void dump_done(struct dump *dump)
{
	symbol_options_done(&dump->model.inspect.symbols);
	free(dump->pids.items);
	settings_done(&dump->rules.settings);
	config_done(&dump->rules.config);
	free(dump->choices.items);
}

static void add_pid(struct dump *dump, pid_t pid)
{
	if (!tid_list_has(&(struct tid_list){dump->pids.items, dump->pids.count}, pid))
		VECTOR_ADD(&dump->pids, pid);
}

/* Each process has a child of its own, so this runs once in each copy. */
static const struct rule_list *rules_for(struct rule_source *source, const struct process_info *process)
{
	struct configured_rules *rules = (struct configured_rules *)source;
	rules->settings = config_settings(&rules->config, process);
	return &rules->settings.rules;
}

static void load_rules(struct dump *dump, const char *path)
{
	struct error error;
	if (dump->model.inspect.rule_source)
		usage_error("--config can be given only once");
	if (config_load(&dump->rules.config, path, &error) < 0)
		usage_error("%s", error.message);
	FOREACH (warning, dump->rules.config.warnings)
		log_warning("%s", *warning);
	dump->rules.source.rules_for = rules_for;
	dump->model.inspect.rule_source = &dump->rules.source;
}

static const char *noun_of(const struct jvm_choice *choice)
{
	static const char *const nouns[] = {
		[CHOOSE_UNIT] = "unit", [CHOOSE_CONTAINER] = "container", [CHOOSE_POD] = "pod"};
	return nouns[choice->by];
}

static void add_choice(struct dump *dump, struct jvm_choice choice)
{
	if (choice.pattern && !*choice.pattern)
		usage_error("--%s needs a %s's name", noun_of(&choice), noun_of(&choice));
	/* Choices add up, where a user of kubectl would expect these to narrow each other. */
	FOREACH (earlier, dump->choices)
		if (MIN(earlier->by, choice.by) == CHOOSE_CONTAINER &&
		    MAX(earlier->by, choice.by) == CHOOSE_POD)
			usage_error(
				"for one container of a pod, write --container=NAMESPACE/POD/CONTAINER alone");
	VECTOR_ADD(&dump->choices, choice);
}

static void parse_arguments(int argc, char **argv, struct dump *dump)
{
	for (int option; (option = next_option(argc, argv, &syntax)) >= 0;)
		switch (option) {
		case 'u':
		case OPTION_UNIT:
			add_choice(dump, (struct jvm_choice){CHOOSE_UNIT, optarg});
			break;
		case OPTION_CONTAINER:
			add_choice(dump, (struct jvm_choice){CHOOSE_CONTAINER, optarg});
			break;
		case OPTION_POD:
			add_choice(dump, (struct jvm_choice){CHOOSE_POD, optarg});
			break;
		case OPTION_ALL_JVMS:
			add_choice(dump, (struct jvm_choice){CHOOSE_ALL});
			break;
		case OPTION_WINDOW:
			dump->model.inspect.window_us = option_span("--window", optarg);
			dump->model.inspect.longest_window_us = 0;
			break;
		case OPTION_CONFIG:
			if (!optarg && optind < argc && strchr(argv[optind], '.'))
				usage_error("write --config=%.200s, with an equals sign", argv[optind]);
			load_rules(dump, optarg);
			break;
		case OPTION_JOURNAL:
			dump->model.journal = true;
			break;
		default:
			take_output_option(option, &dump->model.output);
			take_capture_option(option, &dump->model.inspect.method);
			take_symbol_option(option, &dump->model.inspect.symbols);
		}
	for (int i = optind; i < argc; i++)
		add_pid(dump, option_pid(argv[i]));
	if (!dump->pids.count && !dump->choices.count)
		usage_error("name a process id, a --unit or --all-jvms ('jhang ps' lists the JVMs)");
}

static bool add_chosen(struct dump *dump, const struct jvm_choice *choice)
{
	_cleanup_(jvm_list_done) struct jvm_list list = {0};
	if (jvm_list_find(&list, choice) < 0)
		return false;
	FOREACH (jvm, list.jvms)
		add_pid(dump, jvm->process.pid);

	if (!list.jvms.count && choice->pattern)
		log_error("no JVM runs in %s '%s' ('jhang ps' lists the JVMs)%s", noun_of(choice),
		          choice->pattern, jvm_list_caveat(&list));
	else if (!list.jvms.count)
		log_error("no JVM is running%s", jvm_list_caveat(&list));
	else if (list.denied && !choice->pattern)
		log_warning("found %zu%s", list.jvms.count, jvm_list_caveat(&list));
	return list.jvms.count > 0;
}

static int inspect_one(struct job *job, struct error *error)
{
	_cleanup_(report_freep) struct report *report = NULL;
	int r = inspect_process(*(pid_t *)job->context, &job->inspect, &report, error);
	if (r >= 0)
		job_emit(job, report);
	return r;
}

int verb_dump(int argc, char **argv)
{
	_cleanup_(dump_done) struct dump dump = {
		.model = {.work = inspect_one,
	                  .inspect = {.window_us = SEC, .longest_window_us = 3 * SEC},
	                  .output = output_defaults()},
	};
	parse_arguments(argc, argv, &dump);
	require_proc();

	int least = EXIT_NOTHING_FOUND;
	FOREACH (choice, dump.choices)
		if (!add_chosen(&dump, choice))
			least = EXIT_CANNOT_INSPECT;

	_cleanup_(arena_done) struct arena arena = {0};
	struct job *jobs = arena_alloc(&arena, dump.pids.count, sizeof(*jobs));
	for (size_t i = 0; i < dump.pids.count; i++) {
		jobs[i] = dump.model;
		jobs[i].context = &dump.pids.items[i];
		jobs[i].subject = arena_printf(&arena, "process %d", dump.pids.items[i]);
	}
	int status = jobs_run(jobs, dump.pids.count);
	return MAX(status, least);
}
