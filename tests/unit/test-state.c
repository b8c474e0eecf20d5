/* The state files that an earlier release wrote, which a daemon meets after an upgrade. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>

#include "base/file.h"
#include "daemon/store/state.h"

#define RELEASE_STATE "tests/data/jhang-0.1.0/state"
#define PREFIX "00000000000000000000000000000000-1-"
#define JAVA "/usr/lib/jvm/java-17-openjdk-amd64/bin/java"
#define LOCK "java-lock java.util.concurrent.locks.ReentrantLock$NonfairSync"

static const struct stored_hang {
	const char *file;
	struct subject subject;
	struct hang_record record;
} stored_hangs[] = {
	{PREFIX "3974c610fc2623e0",
         {.pid = 31,
          .namespace_pid = 31,
          .start_ticks = 144449,
          .uid = 0,
          .exe = JAVA,
          .main_class = "Main",
          .unit = ""},
         {.finding =
                  {.kind = FINDING_ABANDONED,
                   .progress = PROGRESS_UNKNOWN,
                   .duration_us = 1516121,
                   .report_id = "8d8f528848ae445596dd7e96109c74ea",
                   .fingerprint = "2ca8aff00b590d8d",
                   .summary =
                           "\"request-1\" and \"request-2\" wait for mutex session_lock, whose owner has ended"},
          .index = 0,
          .began_at = 1447020074,
          .causes = {51, 52}}},
	{PREFIX "69e7dbc4365aff26",
         {.pid = 16,
          .namespace_pid = 1,
          .start_ticks = 144335,
          .uid = 65534,
          .exe = JAVA,
          .main_class = "Main",
          .unit = "shop.service"},
         {.finding = {.kind = FINDING_STALL,
                      .progress = PROGRESS_NONE,
                      .duration_us = 1512524,
                      .report_id = "d244491cc25e41269e92be38a6335b57",
                      .fingerprint = "d0aaa309274754a3",
                      .summary = "\"owner\" in Main.doze (park java.util.concurrent.CountDownLatch$Sync) "
                                 "did not run in 501ms; \"waiter\" waits behind it"},
          .index = 1,
          .began_at = 1447021820,
          .causes = {29}}},
	{PREFIX "88e2a2cd414a4947",
         {.pid = 16,
          .namespace_pid = 1,
          .start_ticks = 144335,
          .uid = 65534,
          .exe = JAVA,
          .main_class = "Main",
          .unit = "shop.service"},
         {.finding = {.kind = FINDING_DEADLOCK,
                      .progress = PROGRESS_UNKNOWN,
                      .duration_us = 1512524,
                      .report_id = "d244491cc25e41269e92be38a6335b57",
                      .fingerprint = "a7993c9907714794",
                      .summary = "\"left\" and \"right\" wait for each other: " LOCK ", " LOCK},
          .index = 0,
          .began_at = 1447021820,
          .causes = {27, 28}}},
	{PREFIX "dd6aeff04fff9f23",
         {.pid = 53,
          .namespace_pid = 53,
          .start_ticks = 144587,
          .uid = 0,
          .exe = JAVA,
          .main_class = "Main",
          .unit = ""},
         {.finding =
                  {.kind = FINDING_CRASH,
                   .progress = PROGRESS_UNKNOWN,
                   .duration_us = 1512370,
                   .report_id = "c485c94e73d9490da519a0bdb8a021a3",
                   .fingerprint = "6400d5a1eb51edae",
                   .summary =
                           "SIGILL at 0x7fbde65a721b in \"victim\", in Java_Main_crashAndStick (native.c:26), "
                           "called from Main.crashAndStick"},
          .index = 0,
          .began_at = 1447012445,
          .causes = {64}}},
};

struct scratch {
	char path[32];
	struct state state;
};

/* A copy, since the daemon removes what it cannot read. */
static int copy_the_files(void **state)
{
	static struct scratch scratch;
	scratch = (struct scratch){"/tmp/jhang-test-XXXXXX", {.prefix = PREFIX}};
	assert_non_null(mkdtemp(scratch.path));
	scratch.state.dir_fd = open(scratch.path, O_RDONLY | O_DIRECTORY);
	_cleanup_(closep) int source = open(RELEASE_STATE, O_RDONLY | O_DIRECTORY);
	for (size_t i = 0; i < ELEMENTS(stored_hangs); i++) {
		_cleanup_(freep) char *bytes = NULL;
		size_t size = 0;
		assert_int_equal(read_file_at(source, stored_hangs[i].file, MIB, &bytes, &size), 0);
		_cleanup_(closep) int fd =
			openat(scratch.state.dir_fd, stored_hangs[i].file, O_WRONLY | O_CREAT, 0600);
		assert_int_equal(write_all(fd, bytes, size), 0);
	}
	*state = &scratch;
	return 0;
}

static int remove_the_copy(void **state)
{
	struct scratch *scratch = *state;
	for (size_t i = 0; i < ELEMENTS(stored_hangs); i++)
		unlinkat(scratch->state.dir_fd, stored_hangs[i].file, 0);
	close(scratch->state.dir_fd);
	return rmdir(scratch->path);
}

static void assert_same_subject(const struct subject *read, const struct subject *stored)
{
	assert_int_equal(read->pid, stored->pid);
	assert_int_equal(read->namespace_pid, stored->namespace_pid);
	assert_int_equal(read->start_ticks, stored->start_ticks);
	assert_int_equal(read->uid, stored->uid);
	assert_string_equal(read->exe, stored->exe);
	assert_string_equal(read->main_class, stored->main_class);
	assert_string_equal(read->unit, stored->unit);
}

static void assert_same_record(const struct hang_record *read, const struct hang_record *stored)
{
	assert_int_equal(read->finding.kind, stored->finding.kind);
	assert_int_equal(read->finding.progress, stored->finding.progress);
	assert_int_equal(read->finding.duration_us, stored->finding.duration_us);
	assert_string_equal(read->finding.report_id, stored->finding.report_id);
	assert_string_equal(read->finding.fingerprint, stored->finding.fingerprint);
	assert_string_equal(read->finding.summary, stored->finding.summary);
	assert_int_equal(read->index, stored->index);
	assert_int_equal(read->began_at, stored->began_at);
	assert_memory_equal(read->causes, stored->causes, sizeof(stored->causes));
}

static void every_field_of_every_hang_is_read(void **state)
{
	const struct scratch *scratch = *state;
	_cleanup_(vector_done) struct saved_hangs hangs = {0};
	state_load(&scratch->state, &hangs);
	assert_int_equal(hangs.count, ELEMENTS(stored_hangs));

	/* They come in any order, and there is one of each kind. */
	for (size_t i = 0; i < ELEMENTS(stored_hangs); i++) {
		unsigned matches = 0;
		FOREACH (hang, hangs) {
			if (hang->record.finding.kind != stored_hangs[i].record.finding.kind)
				continue;
			assert_same_subject(&hang->subject, &stored_hangs[i].subject);
			assert_same_record(&hang->record, &stored_hangs[i].record);
			matches++;
		}
		assert_int_equal(matches, 1);
	}
}

/* Or each later daemon would tell of its end again. */
static void the_file_of_a_hang_that_ends_is_removed(void **state)
{
	const struct scratch *scratch = *state;
	for (size_t i = 0; i < ELEMENTS(stored_hangs); i++) {
		assert_int_equal(faccessat(scratch->state.dir_fd, stored_hangs[i].file, F_OK, 0), 0);
		state_remove(&scratch->state, &stored_hangs[i].record);
		assert_int_equal(faccessat(scratch->state.dir_fd, stored_hangs[i].file, F_OK, 0), -1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(every_field_of_every_hang_is_read, copy_the_files,
	                                        remove_the_copy),
		cmocka_unit_test_setup_teardown(the_file_of_a_hang_that_ends_is_removed, copy_the_files,
	                                        remove_the_copy),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
