#include "report-fixture.h"

#include "report/json-schema.h"

#define HEAD "{\"schema\":1,\"findings\":[]"

static void the_stored_report_opens_whole(void **state)
{
	_cleanup_(freep) char *stored = fixture_text();
	_cleanup_(report_freep) struct report *report = parse(stored);
	_cleanup_(freep) char *written = RENDER(report, .format = FORMAT_JSON);
	_cleanup_(json_object_putp) json_object *before = json_tokener_parse(stored),
						*after = json_tokener_parse(written);
	assert_non_null(before);
	json_object_object_add(before, "notes", json_object_new_array());
	assert_true(json_object_equal(before, after));
	assert_lacks(written, "\n");
}

static void added_keys_are_read_and_written(void **state)
{
	_cleanup_(freep) char *stored = stored_text(ADDED_KEYS);
	_cleanup_(report_freep) struct report *report = parse(stored);
	_cleanup_(freep) char *json = RENDER(report, .format = FORMAT_JSON);
	assert_has(json, "\"threads_sampled\":1");
	assert_has(json, "\"dumps\":3,\"file\":\"threads.txt\",\"history\":\"Moved: none.\"");
	assert_has(json, "\"compiled_method\":\"A::put\",\"emulator\":\"QEMU\",\"other_system\":\"windows\"");
	assert_has(json, "\"still_dumps\":2");
	assert_has(json, "\"count\":3");
	assert_has(json, "\"progress\":\"starved\"");
	assert_has(json, "\"kind\":\"stall\",\"cause\":\"queue-full\"");
	assert_has(json, "\"notes\":[{\"cause\":\"long-wait\",\"summary\":\"it waits\",\"threads\":[-5]}]");
	assert_has(json, "\"heap_used\":100,\"heap_max\":200");
	assert_has(strstr(json, "\"tid\":-5"), "\"cpu_us\":70,\"pool\":\"http\"");
	assert_has(strstr(json, "\"tid\":-5"), "\"owner\":-6,\"detail\":\"count 1\"");
	assert_has(strstr(json, "\"tid\":3"), "\"owners\":[1,4]");
}

static void the_stored_reports_have_every_key(void **state)
{
	_cleanup_(freep) char *first = fixture_text(), *added = stored_text(ADDED_KEYS);
	_cleanup_(freep) char *stored = xasprintf("%s%s", first, added);
	const struct field *tables[] = {report_fields,       process_fields, capture_fields, finding_fields,
	                                note_fields,         crash_fields,   thread_fields,  wait_fields,
	                                held_monitor_fields, frame_fields};
	for (size_t i = 0; i < ELEMENTS(tables); i++)
		for (const struct field *field = tables[i]; field->key; field++) {
			_cleanup_(freep) char *key = xasprintf("\"%s\":", field->key);
			assert_has(stored, key);
		}
}

static void values_reach_the_model(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	const struct thread *querier = report_thread(report, 4260);
	const struct crash *crash = report->findings.items[1].crash;
	assert_int_equal(report->time_us, 1798191000123000);
	assert_int_equal(report->process.uid, 998);
	assert_int_equal(querier->wait->address, 0x7f3a44012040);
	assert_int_equal(querier->holds.items[0].frame, 5);
	assert_true(crash->has_fault_address && crash->fault_address == 0);
	assert_int_equal(crash->registers.items[2].value, UINT64_MAX);
	assert_null(report_thread(report, 4310)->wait);
	assert_ptr_equal(report_thread(report, 4300)->frames.items[0],
	                 report_thread(report, 4301)->frames.items[0]);
}

static void zero_differs_from_unknown(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	report->process.uid = 0;
	report->findings.items[1].crash->has_fault_address = false;
	report_thread(report, 4260)->holds.items[0].frame = -1;
	_cleanup_(freep) char *json = RENDER(report, .format = FORMAT_JSON);
	_cleanup_(report_freep) struct report *back = parse(json);
	assert_has(json, "\"fault_address\":null");
	assert_int_equal(back->process.uid, 0);
	assert_false(back->findings.items[1].crash->has_fault_address);
	assert_int_equal(report_thread(back, 4260)->holds.items[0].frame, -1);
}

static void an_empty_report_has_its_arrays(void **state)
{
	_cleanup_(report_freep) struct report *report = report_new();
	VECTOR_ADD(&report->threads, (struct thread){.tid = 7});
	_cleanup_(freep) char *json = RENDER(report, .format = FORMAT_JSON);
	assert_has(json, "\"warnings\":[]},\"findings\":[],\"notes\":[],\"threads\":[{\"tid\":7,");
	assert_has(json, "\"wait\":null,\"frames\":[]}]}");
	assert_lacks(json, "uid");
}

static void hostile_strings_survive_as_escapes(void **state)
{
	_cleanup_(report_freep) struct report *report = hostile_fixture();
	_cleanup_(freep) char *json = RENDER(report, .format = FORMAT_JSON);
	assert_has(json, "\\u007f\\u009b\\u202e\\ud83f\\udfff\\ufffd\\ud83d\\ude00 \xc3\xa9\\\\\"");

	_cleanup_(report_freep) struct report *back = parse(json);
	assert_string_equal(back->threads.items[0].name,
	                    "\033]0;x\a\033[2J\r\nDEADLOCK \"\\ &lt; %s%n \x7f\xc2\x9b\xe2\x80\xae"
	                    "\xf0\x9f\xbf\xbf\xef\xbf\xbd\xf0\x9f\x98\x80 \xc3\xa9\\");
}

static void strings_are_repaired(void **state)
{
	_cleanup_(report_freep) struct report *report = parse(HEAD ",\"id\":\"a\\u0000b\xff\\ud800c\"}");
	assert_string_equal(report->id, "a\xef\xbf\xbd"
	                                "b\xef\xbf\xbd\xef\xbf\xbd"
	                                "c");
}

static void a_few_keys_are_enough(void **state)
{
	_cleanup_(report_freep) struct report *report = parse(
		"{\"threads\":[{\"tid\":1,\"new\":{\"a\":[1]},\"wait\":{\"kind\":\"mutex\",\"owner\":2},"
		"\"frames\":[{\"kind\":\"native\",\"module\":\"/lib/libc.so.6\"}]}],"
		"\"findings\":[{\"kind\":\"crash\"}],\"later\":null,\"schema\":1}");
	assert_null(report->id);
	assert_int_equal(report->process.uid, UID_UNKNOWN);
	assert_int_equal(report->threads.items[0].wait->owner_state, OWNER_THREAD);
	assert_int_equal(report->threads.items[0].frames.items[0]->origin, ORIGIN_SYSTEM);
	assert_non_null(report->findings.items[0].crash);
}

static void wrong_types_count_as_absent(void **state)
{
	_cleanup_(report_freep) struct report *report = parse(
		HEAD ",\"time\":7,\"process\":[],\"capture\":{\"warnings\":[1,null]},\"threads\":[null,3,"
		     "{\"tid\":1.5,\"name\":5,\"wait\":7,\"frames\":[0,{\"line\":1e9,\"offset\":\"0xg\"}],"
		     "\"holds\":[{\"frame\":1},null]}]}");
	assert_int_equal(report->threads.count, 1);
	const struct thread *thread = report->threads.items;
	assert_true(!thread->tid && !thread->name && !thread->wait && !report->capture.warnings.count);
	assert_int_equal(thread->frames.count, 1);
	assert_false(thread->frames.items[0]->has_offset);
	assert_int_equal(thread->holds.items[0].frame, -1);
}

static void an_unknown_finding_is_no_clean_bill(void **state)
{
	_cleanup_(report_freep) struct report *report =
		parse("{\"schema\":1,\"findings\":[{\"kind\":\"livelock\",\"summary\":\"they dance\"}]}");
	assert_int_equal(report->findings.count, 0);
	assert_true(report->capture.partial);
	assert_has(report->capture.warnings.items[0], "they dance");
}

static void what_is_no_report_says_why(void **state)
{
	static const char *const cases[][2] = {
		{"{\"schema\":2,\"threads\":{},\"findings\":[]}", "schema 2"},
		{"{\"name\":\"a package\"}", "not from 'jhang"},
		{"{}", "not from 'jhang"},
		{"[1]", "malformed at byte 0"},
		{HEAD ",\"threads\":[{\"tid\":1} {}]}", "malformed at byte 47"},
		{"{\"schema\":1,\"id\":\"ab", "cut short"},
		{"", "cut short"},
	};
	for (size_t i = 0; i < ELEMENTS(cases); i++) {
		struct report *report = NULL;
		struct error error;
		assert_true(report_from_json(cases[i][0], strlen(cases[i][0]), &report, NULL, &error) < 0);
		assert_null(report);
		assert_has(error.message, cases[i][1]);
	}
}

static void a_cut_report_gives_its_first_threads(void **state)
{
	_cleanup_(freep) char *text = fixture_text();
	size_t first = strstr(text, "\"tid\": 4261") - text;
	for (size_t size = first; size < first + 400; size++) {
		_cleanup_(report_freep) struct report *report = NULL;
		struct error error;
		assert_int_equal(report_from_json(text, size, &report, NULL, &error), 0);
		assert_int_equal(report->findings.count, 3);
		bool has_whole_object = memchr(text + first, '}', size - first);
		assert_int_equal(report->threads.count, has_whole_object ? 5 : 4);
		assert_has(report->capture.warnings.items[1], "the report is cut short");
	}
}

static void a_report_that_is_cut_anywhere_never_passes_for_a_clean_one(void **state)
{
	_cleanup_(freep) char *text = fixture_text();
	size_t findings_end = strstr(text, "\n \"threads\"") - text;
	size_t whole = strrchr(text, '}') - text;
	for (size_t size = 0; size <= whole; size += 7) {
		_cleanup_(report_freep) struct report *report = NULL;
		if (report_from_json(text, size, &report, NULL, &(struct error){0}) < 0)
			assert_true(size < findings_end);
		else
			assert_true(report->capture.partial && report->findings.count);
	}
}

static void reading_stops_after_one_report(void **state)
{
	const char text[] = HEAD "}\n" HEAD "}\n";
	_cleanup_(report_freep) struct report *report = NULL;
	struct error error;
	size_t used = 0;
	assert_int_equal(report_from_json(text, strlen(text), &report, &used, &error), 0);
	assert_int_equal(used, strlen(HEAD "}"));
}

static void a_large_report_loses_idle_threads_first(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	multiply(report, 4300, 2000);
	VECTOR_ADD(&report->threads, (struct thread){.tid = 9, .name = "late", .state = "running"});
	size_t omitted;
	_cleanup_(freep) char *json = report_json_within(report, 100 * KIB, &omitted);
	assert_in_range(strlen(json), 97 * KIB, 100 * KIB);

	_cleanup_(report_freep) struct report *back = parse(json);
	assert_int_equal(back->threads.count + omitted, report->threads.count);
	assert_int_equal(back->capture.threads_omitted, omitted + 2);
	assert_has(back->capture.warnings.items[0], "threads were left out to fit the journal");
	const pid_t kept[] = {4260, 4261, 4272, 4281, 4310, 9, 4243};
	for (size_t i = 0; i < ELEMENTS(kept); i++)
		assert_non_null(report_thread(back, kept[i]));
}

static void a_runaway_stack_does_not_cost_its_thread(void **state)
{
	_cleanup_(report_freep) struct report *report = fixture();
	struct thread *deep = report_thread(report, 4260);
	const struct frame *frame = deep->frames.items[3];
	deep->frames.items = arena_alloc(&report->arena, deep->frames.count = 20000, sizeof(frame));
	FOREACH (entry, deep->frames)
		*entry = frame;
	size_t omitted;
	_cleanup_(freep) char *json = report_json_within(report, JOURNAL_REPORT_MAX, &omitted);
	_cleanup_(report_freep) struct report *back = parse(json);
	assert_int_equal(omitted, 0);
	assert_int_equal(report_thread(back, 4260)->frames.count, 256);
	assert_has(report_thread(back, 4260)->stack_note, "left out");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_stored_report_opens_whole),
		cmocka_unit_test(added_keys_are_read_and_written),
		cmocka_unit_test(the_stored_reports_have_every_key),
		cmocka_unit_test(values_reach_the_model),
		cmocka_unit_test(zero_differs_from_unknown),
		cmocka_unit_test(an_empty_report_has_its_arrays),
		cmocka_unit_test(hostile_strings_survive_as_escapes),
		cmocka_unit_test(strings_are_repaired),
		cmocka_unit_test(a_few_keys_are_enough),
		cmocka_unit_test(wrong_types_count_as_absent),
		cmocka_unit_test(an_unknown_finding_is_no_clean_bill),
		cmocka_unit_test(what_is_no_report_says_why),
		cmocka_unit_test(a_cut_report_gives_its_first_threads),
		cmocka_unit_test(a_report_that_is_cut_anywhere_never_passes_for_a_clean_one),
		cmocka_unit_test(reading_stops_after_one_report),
		cmocka_unit_test(a_large_report_loses_idle_threads_first),
		cmocka_unit_test(a_runaway_stack_does_not_cost_its_thread),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
