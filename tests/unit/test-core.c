/* Core files, made up segment by segment. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <sys/mman.h>
#include <sys/procfs.h>

#include "base/file.h"
#include "capture/core.h"

enum {
	CODE = 0x10000,
	DATA = 0x11000,
};

struct note_head {
	Elf64_Nhdr header;
	char owner[8];
};

/* As the kernel writes it: the library's code is left out, and its variables are not. */
struct made_up_core {
	Elf64_Ehdr header;
	Elf64_Phdr segments[3];
	struct __attribute__((packed)) {
		struct note_head status_head;
		char status[sizeof(struct elf_prstatus)];
		struct note_head files_head;
		uint64_t files[5];
		char path[8];
	} notes;
	uint64_t variables[MEMORY_PAGE / 8];
};

static int file_of(const void *bytes, size_t size)
{
	int fd = memfd_create("test", MFD_CLOEXEC);
	assert_int_equal(write_all(fd, bytes, size), 0);
	return fd;
}

static int core_file(size_t size)
{
	struct made_up_core core = {
		{{ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
	         ET_CORE,
	         CPU_ELF_MACHINE,
	         EV_CURRENT,
	         .e_phoff = sizeof(core.header),
	         .e_phentsize = sizeof(*core.segments),
	         .e_phnum = ELEMENTS(core.segments)},
		{
			{PT_NOTE, 0, offsetof(struct made_up_core, notes), .p_filesz = sizeof(core.notes)},
			{PT_LOAD, PF_R | PF_X, 0, CODE, .p_memsz = MEMORY_PAGE},
			{PT_LOAD, PF_R | PF_W, offsetof(struct made_up_core, variables), DATA, 0, MEMORY_PAGE,
	                 MEMORY_PAGE},
		},
		{{{5, sizeof(core.notes.status), NT_PRSTATUS}, "CORE"},
	         "",
	         {{5, sizeof(core.notes.files) + sizeof(core.notes.path), NT_FILE}, "CORE"},
	         {1, MEMORY_PAGE, CODE, DATA + MEMORY_PAGE, 0},
	         "/lib.so"},
		{[0] = 70, [1] = 71},
	};
	return file_of(&core, size);
}

static struct core *open_with_library(int fd)
{
	struct core *core;
	struct error error;
	assert_int_equal(core_open(fd, &core, &error), 0);
	const uint64_t library[2 * MEMORY_PAGE / 8] = {
		[0] = 1, [MEMORY_PAGE / 8] = 2, [MEMORY_PAGE / 8 + 1] = 3};
	assert_int_equal(memory_u64(&core->memory, CODE), 0);
	core_add_file(core, "/lib.so", file_of(library, sizeof(library)));
	return core;
}

static void code_comes_from_the_library_and_variables_from_the_core(void **state)
{
	_cleanup_(closep) int fd = core_file(sizeof(struct made_up_core));
	_cleanup_(core_closep) struct core *core = open_with_library(fd);
	assert_false(core->truncated);
	assert_int_equal(memory_u64(&core->memory, CODE), 1);
	assert_int_equal(memory_u64(&core->memory, DATA + 8), 71);
	assert_int_equal(memory_u16(&core->memory, DATA - 1), 70 << 8);
}

static void a_variable_that_was_cut_off_cannot_be_read(void **state)
{
	_cleanup_(closep) int fd = core_file(offsetof(struct made_up_core, variables[1]));
	_cleanup_(core_closep) struct core *core = open_with_library(fd);
	assert_true(core->truncated);
	assert_int_equal(memory_u64(&core->memory, DATA), 70);
	assert_int_equal(memory_read(&core->memory, DATA + 8, &(uint64_t){0}, 8), -EFAULT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(code_comes_from_the_library_and_variables_from_the_core),
		cmocka_unit_test(a_variable_that_was_cut_off_cannot_be_read),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
