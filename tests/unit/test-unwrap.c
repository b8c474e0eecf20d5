#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/text.h"
#include "postmortem/lines.h"

#define DUMP                                           \
	"\"main\" #1 prio=5 tid=0x00007f10 nid=4250\n" \
	"\tat Shop.<init>(Shop.java:3)\n"              \
	"\t- locked <0x00000000c0de> (a Shop)\n"       \
	"\t- waiting on <no object reference available>\n"
#define CRI_TIME "2026-12-25T09:30:00.123456789+01:00"

static void check(const char *wrapped, const char *wanted)
{
	size_t size;
	_cleanup_(freep) char *text = text_decode(wrapped, strlen(wrapped), &size);
	assert_string_equal(text, wanted);
	assert_int_equal(size, strlen(wanted));
}

static void check_unchanged(const char *text)
{
	check(text, text);
}

static void json_records_give_their_messages(void **state)
{
	check("{\"log\":\"=\\u003e \\\"a\\\"\\n\",\"stream\":\"stdout\"}\n", "=> \"a\"\n");
	check("{\"MESSAGE\":\"a\"}\r\n{\"MESSAGE\":[27,98,0]}\n{\"MESSAGE\":\"\"}", "a\n\033b \n\n");
	check("{\"log\":{\"level\":\"warn\"},\"message\":\"a\\n\\tb\"}\n{\"msg\":\"c\"}\n{\"textPayload\":\"d\"}\n",
	      "a\n\tb\nc\nd\n");
	check("{\n\t\"MESSAGE\" : \"a }\"\n}\n{\n\t\"MESSAGE\" : \"b\"\n}\n", "a }\nb\n");
	check("{\"log\":\"a\",\"stream\":\"stdout\"}\n{\"log\":\"b\",\"stream\":\"stdout\"}\n", "a\nb\n");
}

static void the_pieces_of_a_line_are_joined_within_their_stream(void **state)
{
	check("{\"log\":\"sp\",\"stream\":\"stdout\"}\n{\"log\":\"other\\n\",\"stream\":\"stderr\"}\n"
	      "{\"log\":\"lit\\n\",\"stream\":\"stdout\"}\n{\"log\":\"cut\",\"stream\":\"stdout\"}\n",
	      "other\nsplit\ncut\n");
	check(CRI_TIME " stdout P a \n" CRI_TIME " stderr F other\n" CRI_TIME " stdout F b\n" CRI_TIME
	               " stdout F\n",
	      "other\na b\n\n");
	check("{\"MESSAGE\":\"sp\",\"_LINE_BREAK\":\"line-max\"}\n{\"MESSAGE\":\"lit\"}\n", "split\n");
}

static void plain_lines_stay_among_records(void **state)
{
	check("{\"msg\":\"up\"}\n" DUMP "{\"msg\":\"cut\n{\n{\"count\":1}\n{\"msg\":\"down\"}\n",
	      "up\n" DUMP "{\"msg\":\"cut\n{\n{\"count\":1}\ndown\n");
}

static void reports_and_documents_stay(void **state)
{
	check_unchanged("{\"schema\":1,\"message\":\"&lt;\"}\n{\"schema\":1,\"name\":\"<br></b>=3D\"}\n");
	check_unchanged("jhang: watching <br>\n{\"schema\":1}\n");
	check_unchanged("[\n  {\n    \"schema\": 1,\n    \"name\": \"&lt;\"\n  }\n]\n");
	check_unchanged("{\"threads\":[{\"threadName\":\"&lt;\",\"message\":\"a\"}]}");
	check_unchanged("{\n  \"threadDump\": [\n    {\"message\": \"<br>\"}\n  ]\n}\n");
	check("{\"log\":\"{\\\"schema\\\":1}\\n\",\"stream\":\"stdout\"}\n", "{\"schema\":1}\n");
}

static void html_gives_its_text(void **state)
{
	check("&quot;a&#34; &lt;0x1&#x3e; &#233; &bogus; &#0; AT&T",
	      "\"a\" <0x1> \xc3\xa9 &bogus; &#0; AT&T");
	check("\"a\" \"b\" &lt;init>", "\"a\" \"b\" <init>");
	check("a<br>\n&nbsp;<span class=\"x\">b</span><BR/>c", "a\n b\nc");
	check("<pre>" DUMP "</pre>", "\n" DUMP "\n");
	check("<html><!-- a > b --><script>if (a</b/) c</script><tr><td>1</td><td>d</td>", "\n\n 1  d ");
}

static void plain_text_that_looks_like_html_stays(void **state)
{
	check_unchanged(DUMP);
	check_unchanged(DUMP "\"a &lt; b &quot;<br>\"\n");
	check_unchanged("C  [libx.so+0x1]  std::vector<span>::at<a>(long)+0x1\n");
}

static void quoted_printable_is_decoded_part_by_part(void **state)
{
	check("pid=3D1, tid=3D=\r\n2 caf=C3=A9=20\n", "pid=1, tid=2 caf\xc3\xa9 \n");
	check("Content-Transfer-Encoding: quoted-printable\n\na=3D1\nContent-Transfer-Encoding: 7bit\n\n" DUMP,
	      "Content-Transfer-Encoding: quoted-printable\n\na=1\nContent-Transfer-Encoding: 7bit\n\n" DUMP);
	check_unchanged("Content-Transfer-Encoding: quoted-printable\n\n" DUMP);
	check_unchanged("#   Set larger code cache with -XX:ReservedCodeCacheSize=\npid=2676, tid=2077\n");
	check_unchanged("id=4250\nEMPTY=\n=====\n");
}

static void wrappings_may_be_nested(void **state)
{
	check(CRI_TIME " stdout P {\"message\":\n" CRI_TIME " stdout F \"a\\nb\"}\n", "a\nb\n");
	check("<div dir=3D\"ltr\">id=3D1 &qu=\not;a&quot;</div>", "\nid=1 \"a\"\n");
	check("&amp;quot;a&amp;quot;", "\"a\"");
}

/* Each would take hours if a search that fails began anew at the next one. */
static void what_never_closes_takes_linear_time(void **state)
{
	const char *const *units =
		STRINGS("{\n", "{\"", "<a ", "<p><!--", "<p><script></", "&#1", "=\n", "\n");
	for (; *units; units++) {
		size_t length = strlen(*units), size = 256 * KIB * length;
		_cleanup_(freep) char *bytes = xcalloc(size, 1);
		for (size_t at = 0; at < size; at += length)
			memcpy(bytes + at, *units, length);
		size_t unwrapped;
		free(text_decode(bytes, size, &unwrapped));
		assert_true(unwrapped <= size);
	}
}

static void marks_and_zeros_go_wherever_they_are(void **state)
{
	static const char bytes[] = "\xef\xbb\xbfone\0two\n\xef\xbb\xbf\xef\xbb\xbfthree\xef\xbb";
	size_t size;
	_cleanup_(freep) char *text = text_decode(bytes, sizeof(bytes) - 1, &size);
	assert_string_equal(text, "one two\nthree\xef\xbb");
	assert_int_equal(size, strlen(text));
}

static void lines_are_split_and_cleaned(void **state)
{
	char text[] =
		"\t one  \r\n \n > > two\nthree\tfour\t\n\033[1mfive\033[0m\n\xc2\xa0six \xc2\xa9\nseven";
	const char *const wanted[] = {"one", "two", "three four", "five", "six \xc2\xa9", "seven"};
	_cleanup_(vector_done) struct lines lines = {0};
	assert_int_equal(text_split(text, strlen(text), &lines), 0);
	assert_int_equal(lines.count, ELEMENTS(wanted));
	for (size_t i = 0; i < lines.count; i++)
		assert_string_equal(lines.items[i], wanted[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(marks_and_zeros_go_wherever_they_are),
		cmocka_unit_test(lines_are_split_and_cleaned),
		cmocka_unit_test(json_records_give_their_messages),
		cmocka_unit_test(the_pieces_of_a_line_are_joined_within_their_stream),
		cmocka_unit_test(plain_lines_stay_among_records),
		cmocka_unit_test(reports_and_documents_stay),
		cmocka_unit_test(html_gives_its_text),
		cmocka_unit_test(plain_text_that_looks_like_html_stays),
		cmocka_unit_test(quoted_printable_is_decoded_part_by_part),
		cmocka_unit_test(wrappings_may_be_nested),
		cmocka_unit_test(what_never_closes_takes_linear_time),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
