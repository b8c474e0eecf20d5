#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>

#include "base/text.h"
#include "native/binary.h"
#include "native/section-bytes.h"

#define SELF "/proc/self/exe"

static volatile uint64_t probed_variable[3];
__attribute__((section(".ballast"))) static const char ballast[MIB / 2] = {[0] = 'a', [MIB / 4] = 'b'};

__attribute__((noinline)) static uint64_t return_address(void)
{
	probed_variable[0]++;
	return (uint64_t)__builtin_return_address(0);
}

__attribute__((always_inline)) static inline uint64_t inlined_probe(int *line)
{
	uint64_t address = (*line = __LINE__, return_address());
	probed_variable[1]++;
	return address;
}

static uint64_t in_file(uint64_t address)
{
	Dl_info info;
	struct link_map *module;
	assert_true(dladdr1((void *)address, &info, (void **)&module, RTLD_DL_LINKMAP));
	return address - module->l_addr;
}

static struct binary *find(struct report *report, const char *path, const char *build_id)
{
	static const struct symbol_options options;
	return binary_find(&(struct binary_request){path, build_id, &options, .report = report});
}

static void a_symbol_covers_its_own_bytes_only(void **state)
{
	_cleanup_(report_freep) struct report *report = report_new();
	_cleanup_(binary_freep) struct binary *binary = find(report, SELF, NULL);
	const struct symbol *symbol = binary_symbol_named(binary, "probed_variable", SYMBOL_VARIABLE);
	assert_int_equal(symbol->address, in_file((uint64_t)probed_variable));

	assert_string_equal(binary_symbol_at(binary, symbol->address + symbol->size - 1)->name,
	                    "probed_variable");
	const struct symbol *after = binary_symbol_at(binary, symbol->address + symbol->size);
	assert_false(after && streq(after->name, "probed_variable"));
	assert_null(binary_symbol_at(binary, UINT64_MAX));
	assert_null(binary_symbol_named(binary, "probed_variabl", SYMBOL_ANY));
	assert_non_null(binary_symbol_named(binary, "probed_variable", SYMBOL_ANY));
	assert_non_null(binary_symbol_named(binary, "main", SYMBOL_ANY));
	assert_null(binary_symbol_named(binary, "main", SYMBOL_VARIABLE));
}

static void an_address_gives_its_inlined_calls_and_lines(void **state)
{
	_cleanup_(report_freep) struct report *report = report_new();
	_cleanup_(binary_freep) struct binary *binary = find(report, SELF, NULL);
	int inner_line, outer_line = __LINE__ + 1;
	uint64_t address = inlined_probe(&inner_line);

	struct frame bare = {.module = SELF, .offset = in_file(address), .return_address = true};
	_cleanup_(vector_done) struct frame_vector frames = {0};
	binary_describe(binary, &bare, &report->arena, &frames);
	const struct frame *outer = frames.items[frames.count - 1];
	assert_string_equal(outer->function, __func__);
	assert_false(outer->inlined);
	if (!outer->file)
		return; /* a build without debug information */
	assert_int_equal(frames.count, 2);
	assert_string_equal(outer->file, "test-binary.c");
	assert_int_equal(outer->line, outer_line);
	assert_string_equal(frames.items[0]->function, "inlined_probe");
	assert_int_equal(frames.items[0]->line, inner_line);
	assert_true(frames.items[0]->inlined);
}

static void libc_functions_have_their_public_names(void **state)
{
	void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
	struct link_map *module;
	assert_int_equal(dlinfo(libc, RTLD_DI_LINKMAP, &module), 0);
	_cleanup_(report_freep) struct report *report = report_new();
	_cleanup_(binary_freep) struct binary *binary = find(report, module->l_name, NULL);
	for (const char *const *name = STRINGS("read", "free", "poll", "nanosleep"); *name; name++)
		assert_string_equal(binary_symbol_at(binary, in_file((uint64_t)dlsym(libc, *name)) + 1)->name,
		                    *name);
	dlclose(libc);
}

static void only_the_file_asked_for_is_used(void **state)
{
	_cleanup_(report_freep) struct report *report = report_new();
	assert_null(find(report, SELF, "0123456789abcdef"));
	assert_true(contains(report->capture.warnings.items[0], "was not used: its build id"));
	assert_null(find(report, "/proc/self/status", NULL));
	assert_null(find(report, "/dev/null", NULL));
}

static void assert_eviction_keeps_ballast(const struct elf_file *file)
{
	GElf_Shdr header;
	_cleanup_(section_bytes_done) struct section_bytes bytes =
		section_bytes_open(file, elf_file_section(file, ".ballast", &header));
	section_bytes_evict(&bytes);
	assert_non_null(memmem(bytes.start, bytes.size, ballast, sizeof(ballast)));
}

static void evicted_bytes_can_be_read_again(void **state)
{
	_cleanup_(elf_file_done) struct elf_file mapped = {0}, copied = {0};
	assert_int_equal(elf_file_open(open(SELF, O_RDONLY), SELF, &mapped), 0);
	assert_eviction_keeps_ballast(&mapped);

	size_t size;
	const char *whole = elf_rawfile(mapped.elf, &size);
	assert_int_equal(elf_file_open_bytes(memcpy(xcalloc(size, 1), whole, size), size, SELF, &copied), 0);
	assert_eviction_keeps_ballast(&copied);
}

static void names_are_demangled_and_lose_clone_suffixes(void **state)
{
	_cleanup_(arena_done) struct arena arena = {0};
	assert_string_equal(demangle(&arena, "_ZN5store5Shard4growERS0_.isra.0.cold"),
	                    "store::Shard::grow(store::Shard&)");
	assert_string_equal(demangle(&arena, "retain.constprop.0"), "retain");
	assert_string_equal(demangle(&arena, "_ZN4core3ptr4drop17h0123456789abcdefE"), "core::ptr::drop");
	assert_string_equal(demangle(&arena, "_Znot mangled\xff"), "_Znot mangled\xef\xbf\xbd");
	assert_string_equal(demangle(&arena, "i"), "i");
	assert_string_equal(demangle(&arena, ""), "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_symbol_covers_its_own_bytes_only),
		cmocka_unit_test(an_address_gives_its_inlined_calls_and_lines),
		cmocka_unit_test(libc_functions_have_their_public_names),
		cmocka_unit_test(only_the_file_asked_for_is_used),
		cmocka_unit_test(evicted_bytes_can_be_read_again),
		cmocka_unit_test(names_are_demangled_and_lose_clone_suffixes),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
