/* The number of series stays bounded, however many JVMs hang or die. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/text.h"
#include "daemon/metrics/exposition.h"

static char *print(const struct watch_list *watches, const struct tally *tally)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	exposition_print(watches, tally, out);
	fclose(out);
	return text;
}

static size_t occurrences(const char *text, const char *part)
{
	size_t count = 0;
	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

static void add_hung_jvm(struct watch_list *watches, struct arena *arena, const char *pod,
                         enum finding_kind kind)
{
	struct watch *watch = *VECTOR_ADD(watches, ARENA_NEW(arena, struct watch));
	watch->settings.enabled = true;
	COPY_TEXT(watch->subject.pod, pod);
	watch->hangs.open.items = ARENA_NEW(arena, struct hang);
	watch->hangs.open.items->record = (struct hang_record){{kind}, .began_at = monotonic_us()};
	watch->hangs.open.count = 1;
}

static void every_hang_is_counted_and_the_gravest_are_named(void **state)
{
	_cleanup_(arena_done) struct arena arena = {0};
	_cleanup_(vector_done) struct watch_list watches = {0};
	for (int i = 0; i < 1000; i++)
		add_hung_jvm(&watches, &arena, arena_printf(&arena, "slow-%d", i), FINDING_STALL);
	add_hung_jvm(&watches, &arena, "twin", FINDING_DEADLOCK);
	add_hung_jvm(&watches, &arena, "twin", FINDING_DEADLOCK);

	_cleanup_(freep) char *text = print(&watches, &(struct tally){0});
	assert_non_null(strstr(text, "\njhang_open_findings{kind=\"stall\",cause=\"\"} 1000\n"));
	assert_non_null(strstr(text, "\njhang_open_findings{kind=\"deadlock\",cause=\"\"} 2\n"));
	assert_int_equal(occurrences(text, "\njhang_hang_age_seconds{"), NAMED_HANGS_MAX + 1);
	assert_int_equal(occurrences(text, "jvm_pod=\"twin\""), 1);
	assert_int_equal(occurrences(text, "jvm_pod=\"\""), 1);
}

static void every_death_is_counted_and_the_latest_are_named(void **state)
{
	_cleanup_(tally_done) struct tally tally;
	tally_init(&tally);
	for (int i = 0; i < 1000; i++) {
		struct subject subject = {.pid = i};
		snprintf(subject.pod, sizeof(subject.pod), "pod-%d", MIN(i, 500));
		tally_death(&tally, "oom", &subject);
	}
	_cleanup_(freep) char *text = print(&(struct watch_list){0}, &tally);
	assert_non_null(strstr(text, "\njhang_deaths_total{kind=\"oom\"} 1000\n"));
	assert_int_equal(occurrences(text, "\njhang_last_death_timestamp_seconds{"), 50);
	assert_int_equal(occurrences(text, "\"pod-500\""), 1);
	assert_int_equal(occurrences(text, "\"pod-451\""), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_hang_is_counted_and_the_gravest_are_named),
		cmocka_unit_test(every_death_is_counted_and_the_latest_are_named),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
