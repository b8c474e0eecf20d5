#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/text.h"
#include "config/config.h"

static const struct process_info shop = {.uid = 1000, .unit = "shop.service", .main_class = "com.acme.Shop"};
static const struct process_info batch = {.uid = 0, .main_class = "etl.jar"};

#define PARSED(text)                                       \
	_cleanup_(config_done) struct config config = {0}; \
	config_parse(&config, "f", text, sizeof(text) - 1)
#define SETTINGS(name, process) \
	_cleanup_(settings_done) struct settings name = config_settings(&config, process)

static void the_shipped_file_shows_the_defaults(void **state)
{
	_cleanup_(config_done) struct config config = {0};
	SETTINGS(defaults, NULL);
	_cleanup_(fclosep) FILE *file = fopen("systemd/jhang.conf", "re");
	assert_non_null(file);
	for (char line[256]; fgets(line, sizeof(line), file);)
		if (line[0] == '#' && line[1] >= 'A')
			config_parse(&config, "f", line + 1, strlen(line + 1));
	SETTINGS(shown, NULL);
	assert_int_equal(config.warnings.count, 0);
	assert_int_equal(shown.interval_us, 5 * SEC);
	assert_int_equal(shown.threshold_us, 30 * SEC);
	assert_int_equal(shown.rate_burst, defaults.rate_burst);
	assert_int_equal(shown.rate_interval_us, defaults.rate_interval_us);
	assert_int_equal(shown.exec_timeout_us, defaults.exec_timeout_us);
	assert_int_equal(shown.abort_timeout_us, defaults.abort_timeout_us);
	assert_true(defaults.enabled && !defaults.exec && !defaults.action && !defaults.act_on_stalls);
}

static void a_section_needs_every_key_to_match(void **state)
{
	PARSED("[JVM a]\nUnit=db shop\nUser=1000\nThreshold=10s\n"
	       "[JVM b]\nUnit=shop\nUser=root\nAction=kill\n"
	       "[JVM]\nMainClass=*.jar\nEnabled=no\n"
	       "[Watch]\nThreshold=1min\n");
	SETTINGS(first, &shop);
	SETTINGS(second, &batch);
	assert_int_equal(first.threshold_us, 10 * SEC);
	assert_int_equal(second.threshold_us, MINUTE);
	assert_true(first.enabled && !second.enabled);
	assert_true(first.action == ACTION_NONE && second.action == ACTION_NONE);
}

static void a_mistake_never_widens_an_action(void **state)
{
	PARSED("[Watch]\n[JVM a\nAction=kill\n[Jmv]\nAction=kill\n[JVM b]\nUnti=x\nAction=kill\n"
	       "[JVM c]\nUser=no-such-user-here\nUnit=shop\nAction=kill\n");
	SETTINGS(settings, &shop);
	assert_int_equal(settings.action, ACTION_NONE);
	assert_int_equal(config.warnings.count, 4);
}

static void nor_does_the_loss_of_a_line_that_spares(void **state)
{
	const char *const lost[] = {"MainClas=Other", "IgnoreThreads=acceptor", "Enabled=nope",
	                            "[Watch]\nUnit=db"};
	for (size_t i = 0; i < ELEMENTS(lost); i++) {
		PARSED("[JVM a]\nUser=1000\nAction=kill\nThreshold=10s\n");
		_cleanup_(freep) char *text = xasprintf("[JVM a]\n%s\n", lost[i]);
		SETTINGS(before, &shop);
		config_parse(&config, "g", text, strlen(text));
		SETTINGS(after, &shop);
		assert_int_equal(before.action, ACTION_KILL);
		assert_int_equal(after.action, ACTION_NONE);
		assert_int_equal(after.threshold_us, 10 * SEC);
	}
}

static void a_bad_line_is_named_and_the_rest_applies(void **state)
{
	PARSED("[Watch]\r\nThreshold=soon\r\nnonsense\r\n\r\nInterval=1s\r\nExec=hook\r\n");
	SETTINGS(settings, NULL);
	assert_int_equal(settings.interval_us, SEC);
	assert_int_equal(settings.threshold_us, 30 * SEC);
	assert_true(config.broken);
	assert_int_equal(config.warnings.count, 3);
	assert_non_null(starts_with(config.warnings.items[0], "f:2: Threshold= takes a span"));
	assert_non_null(starts_with(config.warnings.items[1], "f:3: "));
	assert_non_null(starts_with(config.warnings.items[2], "f:6: Exec= takes an absolute path"));
}

static void spelling_is_forgiven(void **state)
{
	PARSED("\xef\xbb\xbf[ watch ] # main\r\n  THRESHOLDSEC = \"1MIN 30s\" ; long\r\n\taction\t=\tAbort\r\n"
	       "IgnoreThread = pool #1 ; a=b:c \r\nExec=/bin/true 'a b' \\\r\n  c\\\"d $HOME");
	SETTINGS(settings, NULL);
	assert_int_equal(config.warnings.count, 0);
	assert_int_equal(settings.threshold_us, 90 * SEC);
	assert_int_equal(settings.action, ACTION_ABORT);
	assert_string_equal(settings.rules.items[0].pattern, "pool #1 ; a=b:c");
	assert_string_equal(settings.exec[1], "a b");
	assert_string_equal(settings.exec[2], "c\"d");
	assert_string_equal(settings.exec[3], "$HOME");
	assert_null(settings.exec[4]);
}

static void a_doubtful_line_applies_with_a_warning(void **state)
{
	PARSED("IgnoreThread=import # it is slow\nIgnoreThread='a # b'\nExec=/no/such/hook\n");
	SETTINGS(settings, NULL);
	assert_false(config.broken);
	assert_int_equal(config.warnings.count, 2);
	assert_non_null(starts_with(config.warnings.items[0], "f:1: the \"#\" and what follows"));
	assert_non_null(starts_with(config.warnings.items[1], "f:3: Exec= cannot run /no/such/hook"));
	assert_string_equal(settings.rules.items[0].pattern, "import # it is slow");
	assert_string_equal(settings.rules.items[1].pattern, "a # b");
	assert_string_equal(settings.exec[0], "/no/such/hook");
}

static void utf16_is_read(void **state)
{
	PARSED("\xff\xfe"
	       "A\0c\0t\0i\0o\0n\0=\0k\0i\0l\0l\0");
	SETTINGS(settings, NULL);
	assert_int_equal(settings.action, ACTION_KILL);
}

#define BOM "\xef\xbb\xbf"
#define REPLACED "\xef\xbf\xbd"
#define NO_ASSIGNMENT(place, line) place ": expected Key=Value, not \"" line "\"; ignoring the line\n"
#define BAD_HEADER(place) place ": a section header must end with \"]\"; ignoring the section\n"
#define NO_TEXT "f: not a text file; save it as UTF-8\n"
#define TEXT(literal) literal, sizeof(literal) - 1

static const struct odd_file {
	const char *text;
	size_t size;
	const char *printed; /* after the line [Watch] */
	const char *warnings;
} odd_files[] = {
	{TEXT("# Interval=1\n; Interval=2\n\t # Interval=3\n"), "", ""},
	{TEXT("Interval=1 ; one\nAction=kill#two\n"), "Interval=1s\nAction=kill\n", ""},
	{TEXT("ActOn=GC-Thrash, pool-starved\nActOn=\n"), "ActOn=pool-starved gc-thrash\nActOn=\n", ""},
	{TEXT("IgnoreThread=a ;b #c\n"), "IgnoreThread=a ;b #c\n", ""},
	{TEXT("[JVM] ; c\nUnit=a,b #c d\n"), "\n[JVM]\nUnit=a.service\nUnit=b.service\n", ""},
	{TEXT("Interval: 1\nIgnoreFrame:a::b=c\nWatchFrame=a::b\n"),
         "Interval=1s\nIgnoreFrame=a::b=c\nWatchFrame=a::b\n", ""},
	{TEXT("Interval=\n=1\n"), "Interval=\n",
         "f:2: unknown key \"\"; see jhang.conf(5); ignoring the line\n"},
	{TEXT("IgnoreThread=a\\\n# c\n  b \\\n\nx\n"), "IgnoreThread=a b\n", NO_ASSIGNMENT("f:5", "x")},
	{TEXT("IgnoreThread=a\\"), "IgnoreThread=a\\\n", ""},
	{TEXT("# c\\\nInterval=1\n"), "Interval=1s\n", ""},
	{TEXT("IgnoreThread=a\n  b\n"), "IgnoreThread=a\n", NO_ASSIGNMENT("f:2", "b")},
	{TEXT("\\\nInterval=1\n\\\n[a=b]\n"), "Interval=1s\n", NO_ASSIGNMENT("f:3", " [a=b]")},
	{TEXT("Interval=1\rx\r\n\ny"), "Interval=1s\n", NO_ASSIGNMENT("f:2", "x") NO_ASSIGNMENT("f:4", "y")},
	{TEXT(BOM "Interval=1\n" BOM "[JVM]\n " BOM " Interval=2\n"), "Interval=1s\n\n[JVM]\nInterval=2s\n",
         ""},
	{TEXT(" " BOM "#Interval=1\n"), "", NO_ASSIGNMENT("f:1", BOM "#Interval=1")},
	{TEXT("Interval\xc2\xa0=\xc2\xa0\f1\v\n"), "Interval=1s\n", ""},
	{TEXT("[JVM a\nInterval=1\nx\n[Watch] x\nInterval=2\n"), "", BAD_HEADER("f:1") BAD_HEADER("f:4")},
	{TEXT("[JVMs]\nInterval=1\n"), "",
         "f:1: unknown section [JVMs], expected [Watch] or [JVM NAME]; ignoring it\n"},
	{TEXT("Unit=a\n"), "", "f:1: Unit= belongs in a [JVM] section; ignoring the line\n"},
	{TEXT("\xfe\xff\0[\0J\0V\0M\0 \x20\xac\0]\0\r\0\n\0x"), "\n[JVM \u20ac]\n",
         NO_ASSIGNMENT("f:2", "x")},
	{TEXT("\xff\xfe[\0J\0V\0M\0 \0\0\xd8\0\0]\0x"), "\n[JVM " REPLACED REPLACED "]\n", ""},
	{TEXT("[\0J\0V\0M\0]\0"), "", NO_TEXT},
	{TEXT("Interval=1\n\0"), "", NO_TEXT},
	{TEXT(""), "", ""},
};

static void odd_files_are_read_and_their_faults_are_placed(void **state)
{
	for (const struct odd_file *file = odd_files; file < odd_files + ELEMENTS(odd_files); file++) {
		_cleanup_(config_done) struct config config = {0};
		config_parse(&config, "f", file->text, file->size);

		char found[1024] = "", expected[1024];
		FILE *out = fmemopen(found, sizeof(found), "w");
		config_print(&config, out);
		FOREACH (warning, config.warnings)
			fprintf(out, "%s\n", *warning);
		fclose(out);
		snprintf(expected, sizeof(expected), "[Watch]\n%s%s", file->printed, file->warnings);
		assert_string_equal(found, expected);
	}
}

static void a_long_line_is_read_whole(void **state)
{
	_cleanup_(config_done) struct config config = {0};
	_cleanup_(freep) char *text = xasprintf("IgnoreFrame=%0100000d\nInterval=1s\n", 7);
	config_parse(&config, "f", text, strlen(text));
	SETTINGS(settings, NULL);
	assert_int_equal(strlen(settings.rules.items[0].pattern), 100000);
	assert_int_equal(settings.interval_us, SEC);
}

static void rules_add_up_until_reset(void **state)
{
	PARSED("IgnoreThread=a\nWatchFrame=b\n[JVM x]\nUnit=shop\nIgnoreThread=\n[jvm X]\nIgnoreFrame=c\n");
	SETTINGS(first, &shop);
	SETTINGS(second, &batch);
	assert_int_equal(first.rules.count, 2);
	assert_int_equal(first.rules.items[0].kind, RULE_WATCH_FRAME);
	assert_int_equal(first.rules.items[1].kind, RULE_IGNORE_FRAME);
	assert_int_equal(second.rules.count, 2);
	assert_int_equal(second.rules.items[0].kind, RULE_IGNORE_THREAD);
}

static void the_command_line_prevails_and_the_interval_fits(void **state)
{
	PARSED("[JVM]\nUnit=shop\nThreshold=1h\n");
	config.forced_threshold_us = 2 * SEC;
	SETTINGS(settings, &shop);
	assert_int_equal(settings.threshold_us, 2 * SEC);
	assert_int_equal(settings.interval_us, SEC);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_shipped_file_shows_the_defaults),
		cmocka_unit_test(a_section_needs_every_key_to_match),
		cmocka_unit_test(a_mistake_never_widens_an_action),
		cmocka_unit_test(nor_does_the_loss_of_a_line_that_spares),
		cmocka_unit_test(a_bad_line_is_named_and_the_rest_applies),
		cmocka_unit_test(spelling_is_forgiven),
		cmocka_unit_test(a_doubtful_line_applies_with_a_warning),
		cmocka_unit_test(utf16_is_read),
		cmocka_unit_test(odd_files_are_read_and_their_faults_are_placed),
		cmocka_unit_test(a_long_line_is_read_whole),
		cmocka_unit_test(rules_add_up_until_reset),
		cmocka_unit_test(the_command_line_prevails_and_the_interval_fits),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
