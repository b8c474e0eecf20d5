/* Spans, UTF-8, patterns and numbers. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/encoding.h"
#include "base/text.h"
#include "base/timespan.h"
#include "base/utf8.h"

static void spans_are_read_as_systemd_writes_them(void **state)
{
	static const struct {
		const char *text;
		uint64_t span;
	} cases[] = {
		{"0", 0},
		{"30", 30 * SEC},
		{"500ms", 500 * MSEC},
		{"1min 30s", 90 * SEC},
		{"1m30s", 90 * SEC},
		{" 2 hours\t", 2 * HOUR},
		{"1.5s", 1500 * MSEC},
		{".25", 250 * MSEC},
		{"0.29s", 290 * MSEC},
		{"7us", 7},
		{"7\u00b5s", 7},
		{"7\u03bcs", 7},
		{"1w 1d", 8 * DAY},
		{"5MIN", 5 * MINUTE},
	};
	for (size_t i = 0; i < ELEMENTS(cases); i++) {
		uint64_t span;
		assert_int_equal(timespan_parse(cases[i].text, &span), 0);
		assert_int_equal(span, cases[i].span);
	}
}

static void min_and_max_evaluate_each_argument_once(void **state)
{
	int low = 1, high = 5;
	assert_int_equal(MIN(low++, high++), 1);
	assert_int_equal(MAX(low++, high++), 6);
	assert_int_equal(low, 3);
	assert_int_equal(high, 7);
}

static void other_spans_are_refused(void **state)
{
	uint64_t span;
	for (const char *const *bad = STRINGS("", " ", "s", ".", "-1s", "1,5s", "1.2.3", "1e3", "0x10",
	                                      "5 parsecs", "1M", "1s!", "1:30");
	     *bad; bad++)
		assert_int_equal(timespan_parse(*bad, &span), -EINVAL);
	assert_int_equal(timespan_parse("99999999999999999999999999", &span), -ERANGE);
}

static void spans_are_rounded_down_to_two_units(void **state)
{
	assert_string_equal(timespan_format(0).text, "0");
	assert_string_equal(timespan_format(999).text, "999us");
	assert_string_equal(timespan_format(SEC - 1).text, "999ms");
	assert_string_equal(timespan_format(1099 * MSEC).text, "1s");
	assert_string_equal(timespan_format(1599 * MSEC).text, "1.5s");
	assert_string_equal(timespan_format(31900 * MSEC).text, "31s");
	assert_string_equal(timespan_format(90 * SEC).text, "1min 30s");
	assert_string_equal(timespan_format(HOUR + 59 * SEC).text, "1h");
	assert_string_equal(timespan_format(2 * DAY - 1).text, "1d 23h");

	for (uint64_t span = 1, read; span < 1000 * DAY; span = span * 3 + 1) {
		assert_int_equal(timespan_parse(timespan_format(span).text, &read), 0);
		assert_in_range(read, span / 2, span);
	}
}

#define BAD "\xef\xbf\xbd"

static void any_bytes_become_valid_utf8(void **state)
{
	static const char *const cases[][2] = {
		{"a\n\u00e9\u20ac\U0001f600\U0010ffff", "a\n\u00e9\u20ac\U0001f600\U0010ffff"},
		{"\x80z\xff", BAD "z" BAD},
		{"\xe2\x82", BAD BAD},                         /* cut, as the kernel cuts a name */
		{"\xc0\xaf\xe0\x80\xaf", BAD BAD BAD BAD BAD}, /* overlong */
		{"\xf4\x90\x80\x80", BAD BAD BAD BAD},         /* past the last character */
		{"\xed\xa0\xbd\xed\xb8\x80", "\U0001f600"},    /* Java's surrogate pair */
		{"\xed\xa0\xbdz", BAD "z"},
		{"\xed\xb8\x80\xed\xa0\xbd", BAD BAD},
	};
	_cleanup_(arena_done) struct arena arena = {0};
	for (size_t i = 0; i < ELEMENTS(cases); i++)
		assert_string_equal(utf8_repair_string(&arena, cases[i][0]), cases[i][1]);
	assert_string_equal(utf8_repair(&arena, "a\0z", 3), "a" BAD "z");
	assert_string_equal(utf8_repair(&arena, "\u00e9", 1), BAD);
	assert_null(utf8_repair_string(&arena, NULL));
}

static void java_strings_become_utf8(void **state)
{
	_cleanup_(arena_done) struct arena arena = {0};
	assert_string_equal(utf8_from_latin1(&arena, (const uint8_t[]){'a', 0xe9, 0}, 3), "a\u00e9" BAD);
	const uint16_t units[] = {0x20ac, 0xd83d, 0xde00, 0xde00, 0xd83d, 0xde00};
	assert_string_equal(utf8_from_utf16(&arena, units, 5), "\u20ac\U0001f600" BAD BAD);
}

static void utf16_files_become_utf8_though_they_are_damaged(void **state)
{
	static const struct {
		const char *little_endian;
		size_t size;
		const char *text;
	} cases[] = {
		{"x\0\xac\x20\x3d\xd8\0\xde", 8, "x\u20ac\U0001f600"},
		{"\xff\xfex\0y", 5, BYTE_ORDER_MARK "x"},
		{"x\0\0\0y\0", 6, "x" BAD "y"},
		{"\0\xdex\0\x3d\xd8", 6, BAD "x" BAD},
		{"", 0, ""},
	};
	for (size_t i = 0; i < ELEMENTS(cases); i++) {
		char big_endian[8] = "";
		swab(cases[i].little_endian, big_endian, cases[i].size);
		_cleanup_(freep) char *little =
			utf16_decode(cases[i].little_endian, cases[i].size, ENCODING_UTF16_LE);
		_cleanup_(freep) char *big = utf16_decode(big_endian, cases[i].size, ENCODING_UTF16_BE);
		assert_string_equal(little, cases[i].text);
		assert_string_equal(big, cases[i].text);
	}
}

static void printed_text_cannot_drive_a_terminal(void **state)
{
	_cleanup_(freep) char *text = printable("\u00e9\n\t\x1b[2J\x7f\xc2\x9b\xe2\x80\xa8\xff.");
	assert_string_equal(text, "\u00e9\\n\\t\\x1b[2J\\x7f\\x9b\\u2028" BAD ".");
}

static void only_star_and_question_mark_are_special(void **state)
{
	assert_true(glob_matches("pool-*-thread-?", "pool-12-thread-3"));
	assert_false(glob_matches("pool-*-thread-?", "pool-12-thread-34"));
	assert_false(glob_matches("pool", "pool-1"));
	assert_false(glob_matches("Pool", "pool"));
	assert_true(glob_matches("*a*b", "aXbXb"));
	assert_true(glob_matches("*", ".hidden/path\n"));
	assert_true(glob_matches("*", ""));
	assert_false(glob_matches("*", NULL));
	assert_true(glob_matches("Map::operator[](*)", "Map::operator[](int)"));
	assert_false(glob_matches("worker[12]", "worker1"));
	assert_true(glob_matches("a\\*", "a\\b"));
}

static void a_question_mark_is_one_character_in_any_locale(void **state)
{
	assert_true(glob_matches("worker-?", "worker-\u00e9"));
	assert_true(glob_matches("*?-1", "\u7ebf\U0001f600-1"));
	assert_false(glob_matches("worker-??", "worker-\u00e9"));
}

static void a_number_is_the_whole_text(void **state)
{
	uint64_t number;
	assert_int_equal(parse_u64("ffffffffffffffff", 16, &number), 0);
	assert_int_equal(number, UINT64_MAX);
	assert_int_equal(parse_u64("18446744073709551616", 10, &number), -ERANGE);
	for (const char *const *bad = STRINGS("", " 1", "1 ", "-1", "+1", "a"); *bad; bad++)
		assert_int_equal(parse_u64(*bad, 10, &number), -EINVAL);

	pid_t pid;
	assert_int_equal(parse_pid("0", &pid), -ERANGE);
	assert_int_equal(parse_pid("4294967297", &pid), -ERANGE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spans_are_read_as_systemd_writes_them),
		cmocka_unit_test(min_and_max_evaluate_each_argument_once),
		cmocka_unit_test(other_spans_are_refused),
		cmocka_unit_test(spans_are_rounded_down_to_two_units),
		cmocka_unit_test(any_bytes_become_valid_utf8),
		cmocka_unit_test(java_strings_become_utf8),
		cmocka_unit_test(utf16_files_become_utf8_though_they_are_damaged),
		cmocka_unit_test(printed_text_cannot_drive_a_terminal),
		cmocka_unit_test(only_star_and_question_mark_are_special),
		cmocka_unit_test(a_question_mark_is_one_character_in_any_locale),
		cmocka_unit_test(a_number_is_the_whole_text),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
