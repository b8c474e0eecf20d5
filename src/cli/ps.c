#include <pwd.h>

#include "base/child.h"
#include "base/text.h"
#include "cli/jvms.h"
#include "cli/table.h"
#include "cli/verbs.h"
#include "inspect/inspect.h"
#include "report/json-write.h"

#define IDENTIFY_DEADLINE_US (5 * SEC)

enum {
	OPTION_NO_LEGEND = OPTION_OWN,
};

// clang-format off
static const struct command_syntax syntax = {
	.help = "Usage: jhang ps [OPTION...]\n\n"
		"Lists the JVMs on this machine, those in containers included.\n\n"
		"Options:\n"
		"     --format=FORMAT    text (the default) or json\n"
		"     --no-legend        Leave out the column titles\n"
		NO_PAGER_HELP,
	.man_page = "jhang(1)",
	.long_options = (const struct option[]){
		{"no-legend", no_argument, NULL, OPTION_NO_LEGEND},
		FORMAT_OPTION, NO_PAGER_OPTION, HELP_OPTION, {0},
	},
};
// clang-format on

/* The answer of the child that reads the JVM's memory. */
struct identity {
	char main_class[1024], jvm_name[256], jvm_version[256];
};

static int identify_in_child(void *context, void *answer)
{
	const pid_t *pid = context;
	struct identity *identity = answer;
	_cleanup_(report_freep) struct report *report = NULL;
	struct error error;
	if (inspect_identify(*pid, &report, &error) < 0)
		return EXIT_FAILURE;
	const struct process_info *process = &report->process;
	snprintf(identity->main_class, sizeof(identity->main_class), "%s", process->main_class ?: "");
	snprintf(identity->jvm_name, sizeof(identity->jvm_name), "%s", process->jvm_name ?: "");
	snprintf(identity->jvm_version, sizeof(identity->jvm_version), "%s", process->jvm_version ?: "");
	return EXIT_SUCCESS;
}

static void fill_in(struct arena *arena, const char **field, const char *text)
{
	if (*text)
		*field = arena_strdup(arena, text);
}

/* A JVM that cannot be read is listed all the same, with what /proc says. */
static void identify(struct process_info *process, struct arena *arena)
{
	struct identity identity;
	struct child_task task = {identify_in_child, &process->pid, sizeof(identity), INSPECT_MEMORY_CAP};
	if (child_ask(&task, IDENTIFY_DEADLINE_US, &identity) != EXIT_SUCCESS)
		return;
	fill_in(arena, &process->main_class, identity.main_class);
	fill_in(arena, &process->jvm_name, identity.jvm_name);
	fill_in(arena, &process->jvm_version, identity.jvm_version);
}

static const char *user_name(struct arena *arena, uid_t uid, bool by_number)
{
	if (uid == UID_UNKNOWN)
		return NULL;
	const struct passwd *account = by_number ? NULL : getpwuid(uid);
	return account ? arena_strdup(arena, account->pw_name) : arena_printf(arena, "%u", uid);
}

static void tabulate(struct table *table, const struct jvm *jvm, const char *user)
{
	table_addf(table, "%d", jvm->process.pid);
	table_add(table, user);
	table_add(table, unit_unless_container(jvm->process.unit));
	table_add(table, jvm->process.main_class ?: path_basename(jvm->process.exe));
	table_add(table, jvm->process.jvm_version);
	table_addf(table, "%u", jvm->threads);
	table_add(table, placement_container_path(&table->arena, &jvm->process.place));
}

static json_object *jvm_to_json(const struct jvm *jvm, const char *user)
{
	json_object *object = json_from_record(process_fields, &jvm->process);
	json_object_object_add(object, "user", user ? json_object_new_string(user) : NULL);
	json_object_object_add(object, "threads", json_object_new_int64(jvm->threads));
	return object;
}

int verb_ps(int argc, char **argv)
{
	struct output_options output = output_defaults();
	bool legend = true;
	for (int option; (option = next_option(argc, argv, &syntax)) >= 0;) {
		legend &= option != OPTION_NO_LEGEND;
		output.no_pager |= option == OPTION_NO_PAGER;
		if (option == OPTION_FORMAT)
			output.render.format = option_text_or_json(optarg);
	}
	if (optind < argc)
		usage_error("ps lists every JVM, so '%.100s' has no place after it", argv[optind]);
	require_proc();

	_cleanup_(jvm_list_done) struct jvm_list list = {0};
	_cleanup_(table_done) struct table table = {
		STRINGS("PID", "USER", "UNIT", "MAIN", "VERSION", "THREADS", "CONTAINER"),
		.optional = "CONTAINER"};
	if (jvm_list_find(&list, &(struct jvm_choice){CHOOSE_ALL}) < 0)
		return EXIT_FAILURE;
	FOREACH (jvm, list.jvms) {
		identify(&jvm->process, &list.arena);
		bool is_json = output.render.format == FORMAT_JSON;
		/* The host's account of that number says nothing of a container. JSON has both. */
		const char *user =
			user_name(&list.arena, jvm->process.uid, !is_json && jvm->process.place.container);
		if (is_json)
			print_json_row(jvm_to_json(jvm, user), &output);
		else
			tabulate(&table, jvm, user);
	}
	table_print(&table, &output, legend);
	fflush(stdout);
	if (!list.jvms.count || list.denied)
		log_info("%zu JVM%s found%s", list.jvms.count, list.jvms.count == 1 ? "" : "s",
		         jvm_list_caveat(&list));
	return EXIT_SUCCESS;
}
