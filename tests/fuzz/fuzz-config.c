#include "config/config.h"
#include "daemon/discover/error-files.h"
#include "proc/identity.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	_cleanup_(config_done) struct config config = {0};
	config_parse(&config, "fuzz.conf", (const char *)data, size);
	struct process_info process = {.pid = 1, .unit = "shop.service", .main_class = "Main"};
	_cleanup_(settings_done) struct settings settings = config_settings(&config, &process);
	if (settings.interval_us < SPAN_MIN_US || settings.threshold_us < SPAN_MIN_US ||
	    (settings.exec && settings.exec[0][0] != '/'))
		abort();
	_cleanup_(fclosep) FILE *sink = fopen("/dev/null", "we");
	if (sink)
		config_print(&config, sink);

	/* What a JVM says of itself is configuration too. */
	const char *text = arena_strndup(&config.arena, (const char *)data, size);
	char *arguments = memcpy(arena_alloc(&config.arena, size + 1, 1), data, size);
	cgroup_parse_unit(text, &config.arena);
	cmdline_parse_main_class(arguments, size, &config.arena);
	struct crash_site site = CRASH_SITE_EMPTY;
	error_files_parse(&site.error_files, arguments, size);
	free(crash_site_path(&site, &(struct subject){.namespace_pid = INT32_MAX}, 0));
	return 0;
}
