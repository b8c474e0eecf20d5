/* HotSpot's streams and tables, laid out in a buffer. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/text.h"
#include "hotspot/needs.h"
#include "hotspot/stream.h"
#include "hotspot/tables.h"

#define BYTES(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})
#define BASE 0x10000

static void assert_number(unsigned excluded, const uint8_t *bytes, size_t size, uint32_t number)
{
	struct memory_overlay buffer = memory_overlay(NULL, BASE, bytes, size);
	struct vm_stream stream = {&buffer.memory, BASE, excluded};
	assert_int_equal(vm_stream_next(&stream), number);
	assert_int_equal(stream.at, BASE + size);
	assert_false(stream.failed);
}

static void numbers_take_one_to_five_bytes(void **state)
{
	assert_number(0, BYTES(0), 0);
	assert_number(0, BYTES(191), 191);
	assert_number(0, BYTES(192, 0), 192);
	assert_number(0, BYTES(255, 191), 12479);
	assert_number(0, BYTES(192, 192, 0), 12480);
	assert_number(0, BYTES(255, 252, 252, 252, 252), UINT32_MAX);
}

static void newer_jdks_leave_out_the_zero_byte(void **state)
{
	assert_number(1, BYTES(1), 0);
	assert_number(1, BYTES(191), 190);
	assert_number(1, BYTES(192, 1), 191);
	assert_number(1, BYTES(255, 191), 12414);
	assert_number(1, BYTES(192, 254, 253, 253, 253), UINT32_MAX);
}

static void a_stream_that_runs_out_stays_failed(void **state)
{
	struct memory_overlay buffer = memory_overlay(NULL, BASE, BYTES(7, 200));
	struct vm_stream stream = {&buffer.memory, BASE};
	assert_int_equal(vm_stream_next(&stream), 7);
	assert_int_equal(vm_stream_next(&stream), 0);
	assert_true(stream.failed);
	stream.at = BASE;
	assert_int_equal(vm_stream_next(&stream), 0);
}

static int line_at(int bci, const uint8_t *bytes, size_t size)
{
	struct memory_overlay buffer = memory_overlay(NULL, BASE, bytes, size);
	return vm_stream_find_line(&(struct vm_stream){&buffer.memory, BASE}, bci);
}

static void a_bytecode_has_the_line_of_the_nearest_entry_before_it(void **state)
{
	/* Index 0 is line 40, 5 is 42, 50 is 39, and 20, listed last, is 43. */
	const uint8_t table[] = {0xff, 0, 80, 5 << 3 | 2, 0xff, 90, 5, 0xff, 59, 8, 0};
	const int lines[][2] = {{0, 40},  {4, 40},  {5, 42},   {19, 42}, {20, 43},
	                        {49, 43}, {50, 39}, {999, 39}, {-1, 0}};
	for (size_t i = 0; i < ELEMENTS(lines); i++)
		assert_int_equal(line_at(lines[i][0], table, sizeof(table)), lines[i][1]);
}

static void a_damaged_line_table_gives_no_line(void **state)
{
	assert_int_equal(line_at(9, BYTES(0)), 0);
	assert_int_equal(line_at(9, BYTES(0xff, 0, 80)), 0);
	assert_int_equal(line_at(9, BYTES(0xff, 0, 5, 0)), 0);
	assert_int_equal(line_at(9, BYTES(0xff, 0, 192, 192, 100, 0)), 0);
}

/* The members are in another order than HotSpot's, since only the exported offsets may be relied on. */
struct row {
	uint64_t value, address;
	const char *field, *type, *name;
	int32_t is_static;
};

struct libjvm {
	struct memory memory;
	struct row fields[4], types[2], ints[2], longs[2];
	char names[512];
	uint64_t variables[32];
	size_t names_used, variables_used;
	uint64_t stride;
};

static int read_libjvm(struct memory *memory, uint64_t address, void *buffer, size_t size)
{
	struct memory_overlay all = memory_overlay(NULL, (uintptr_t)memory, memory, sizeof(struct libjvm));
	return memory_read(&all.memory, address, buffer, size);
}

static const char *keep(struct libjvm *libjvm, const char *name)
{
	char *kept = memcpy(libjvm->names + libjvm->names_used, name, strlen(name) + 1);
	libjvm->names_used += strlen(name) + 1;
	return kept;
}

static uint64_t export(const char *name, void *context)
{
	struct libjvm *libjvm = context;
	const struct {
		const char *suffix;
		uint64_t value;
	} variables[] = {
		{"gHotSpotVMStructs", (uintptr_t)libjvm->fields},
		{"gHotSpotVMTypes", (uintptr_t)libjvm->types},
		{"gHotSpotVMIntConstants", (uintptr_t)libjvm->ints},
		{"gHotSpotVMLongConstants", (uintptr_t)libjvm->longs},
		{"EntryArrayStride", libjvm->stride},
		{"EntryTypeNameOffset", offsetof(struct row, name)},
		{"ConstantEntryNameOffset", offsetof(struct row, name)},
		{"StructEntryFieldNameOffset", offsetof(struct row, field)},
		{"StructEntryTypeStringOffset", offsetof(struct row, type)},
		{"StructEntryIsStaticOffset", offsetof(struct row, is_static)},
		{"StructEntryAddressOffset", offsetof(struct row, address)},
		{"StructEntryOffsetOffset", offsetof(struct row, value)},
		{"TypeEntrySizeOffset", offsetof(struct row, value)},
		{"ConstantEntryValueOffset", offsetof(struct row, value)},
	};
	for (size_t i = 0; i < ELEMENTS(variables); i++)
		if (ends_with(name, variables[i].suffix)) {
			libjvm->variables[libjvm->variables_used] = variables[i].value;
			return (uintptr_t)&libjvm->variables[libjvm->variables_used++];
		}
	fail_msg("libjvm exports no %s", name);
	return 0;
}

static void lay_out(struct libjvm *jvm)
{
	*jvm = (struct libjvm){{read_libjvm}, .stride = sizeof(struct row)};
	jvm->fields[0] = (struct row){24, 0, keep(jvm, "_name"), keep(jvm, "Symbol*"), keep(jvm, "Klass")};
	jvm->fields[1] = (struct row){0, 0, keep(jvm, "_mark"), NULL, keep(jvm, "oopDesc")};
	jvm->fields[2] =
		(struct row){0, 0x7f0012345678, keep(jvm, "_heaps"), NULL, keep(jvm, "CodeCache"), true};
	jvm->types[0] = (struct row){200, .name = keep(jvm, "Klass")};
	jvm->ints[0] = (struct row){0xdead00000004, .name = keep(jvm, "_thread_in_native")};
	jvm->longs[0] = (struct row){0x7fffffff00, .name = keep(jvm, "markWord::hash_mask_in_place")};
}

static void tables_give_offsets_addresses_sizes_and_constants(void **state)
{
	struct libjvm libjvm;
	lay_out(&libjvm);
	_cleanup_(vm_tables_done) struct vm_tables tables = {0};
	assert_int_equal(vm_tables_read(&tables, &libjvm.memory, export, &libjvm), 0);
	assert_int_equal(vm_tables_get(&tables, "Klass::_name"), 24);
	assert_int_equal(vm_tables_get(&tables, "oopDesc::_mark"), 0);
	assert_int_equal(vm_tables_get(&tables, "CodeCache::_heaps"), 0x7f0012345678);
	assert_int_equal(vm_tables_get(&tables, "Klass"), 200);
	assert_int_equal(vm_tables_get(&tables, "_thread_in_native"), 4);
	assert_int_equal(vm_tables_get(&tables, "markWord::hash_mask_in_place"), 0x7fffffff00);

	assert_int_equal(vm_tables_get(&tables, "Klass::_old|Klass::_name|Klass"), 24);
	assert_int_equal(vm_tables_get(&tables, "Klass::_nam|Klass::"), VM_ABSENT);

	/* Neither an entry that comes later, nor a new name in the same buffer, gets an old answer. */
	char name[32] = "Klass::_late";
	assert_int_equal(vm_tables_get(&tables, name), VM_ABSENT);
	vm_tables_add(&tables, "Klass::_late", 40, NULL);
	assert_int_equal(vm_tables_get(&tables, name), 40);
	snprintf(name, sizeof(name), "Klass::_name");
	assert_int_equal(vm_tables_get(&tables, name), 24);

	char too_long_to_keep[256];
	snprintf(too_long_to_keep, sizeof(too_long_to_keep), "%200s|Klass", "Klass::_old");
	for (int i = 0; i < 2; i++)
		assert_int_equal(vm_tables_get(&tables, too_long_to_keep), 200);
	assert_true(vm_tables_has_type(&tables, "Klass::_name", "Symbol*"));
	assert_false(vm_tables_has_type(&tables, "Klass::_name", "Symbol"));
	assert_false(vm_tables_has_type(&tables, "oopDesc::_mark", "Symbol*"));
}

static void tables_that_are_not_set_up_are_an_error(void **state)
{
	struct libjvm libjvm;
	_cleanup_(vm_tables_done) struct vm_tables tables = {0};
	lay_out(&libjvm);
	libjvm.stride = 0;
	assert_int_equal(vm_tables_read(&tables, &libjvm.memory, export, &libjvm), -ENODATA);
	lay_out(&libjvm);
	libjvm.fields[0].name = "outside the target's memory";
	assert_int_equal(vm_tables_read(&tables, &libjvm.memory, export, &libjvm), -ENODATA);
}

static bool loses_critical_regions(uint64_t distance)
{
	_cleanup_(vm_tables_done) struct vm_tables tables = {0};
	for (const char *const *name = STRINGS(
		     "Abstract_VM_Version::_vm_major_version", "Threads::_thread_list", "JavaThread::_next",
		     "Thread::_osthread", "OSThread::_thread_id", "JavaThread::_exception_pc");
	     *name; name++)
		vm_tables_add(&tables, *name, 800, NULL);
	vm_tables_add(&tables, "JavaThread::_cont_entry", 800 + distance, NULL);

	_cleanup_(report_freep) struct report *report = report_new();
	bool lost[VM_LOSSES] = {0};
	vm_needs_check(&tables, &(struct vm_kind){.major = 26}, report, lost);
	assert_int_equal(vm_critical_depth_offset(&tables, 26), lost[LOSS_JNI_CRITICAL] ? VM_ABSENT : 816);
	return lost[LOSS_JNI_CRITICAL];
}

static void a_thread_record_of_another_layout_is_a_loss(void **state)
{
	assert_false(loses_critical_regions(48));
	assert_true(loses_critical_regions(56));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_take_one_to_five_bytes),
		cmocka_unit_test(newer_jdks_leave_out_the_zero_byte),
		cmocka_unit_test(a_stream_that_runs_out_stays_failed),
		cmocka_unit_test(a_bytecode_has_the_line_of_the_nearest_entry_before_it),
		cmocka_unit_test(a_damaged_line_table_gives_no_line),
		cmocka_unit_test(tables_give_offsets_addresses_sizes_and_constants),
		cmocka_unit_test(tables_that_are_not_set_up_are_an_error),
		cmocka_unit_test(a_thread_record_of_another_layout_is_a_loss),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
