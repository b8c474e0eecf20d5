/* The parsers of files under /proc. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

#include <cmocka.h>

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>

#include "base/missing.h"
#include "base/text.h"
#include "proc/file-locks.h"
#include "proc/maps.h"
#include "proc/signal.h"
#include "proc/sockets.h"
#include "proc/task.h"

#define STAT_TAIL " S 17 4242 4242 0 -1 4194304 90 0 0 0 3 1 0 0 -100 -20 31 0 987654321012 5566 77\n"

static void stat_takes_any_name(void **state)
{
	static const char *const names[] = {"java", "",     "GC Thread#0", ") R 1 2 (",
	                                    "((",   "a\nb", "\xff\x1b[2J"};
	for (size_t i = 0; i < ELEMENTS(names); i++) {
		_cleanup_(freep) char *text = xasprintf("4242 (%s)" STAT_TAIL, names[i]);
		struct task_stat stat;
		assert_int_equal(task_parse_stat(text, &stat), 0);
		assert_string_equal(stat.name, names[i]);
		assert_int_equal(stat.state, 'S');
		assert_int_equal(stat.parent, 17);
		assert_int_equal(stat.threads, 31);
		assert_int_equal(stat.start_ticks, 987654321012);
	}
}

static void stat_cuts_a_long_name_and_refuses_a_short_line(void **state)
{
	struct task_stat stat;
	_cleanup_(freep) char *text = xasprintf("1 (%0200d)" STAT_TAIL, 0);
	assert_int_equal(task_parse_stat(text, &stat), 0);
	assert_int_equal(strlen(stat.name), sizeof(stat.name) - 1);

	for (const char *const *bad = STRINGS("", "1 (a", "1 )a( S", "1 (a)", "1 (a) ", "1 (a) S 1 2 3\n");
	     *bad; bad++)
		assert_int_equal(task_parse_stat(*bad, &stat), -EINVAL);
}

#define STATUS_IDS "\nTgid:\t4242\nTracerPid:\t99\nUid:\t1000\t1001\t1002\t1003\nGid:\t50\t51\t52\t53\n"

static void status_gives_ids_and_rights(void **state)
{
	struct task_status status;
	assert_int_equal(task_parse_status("Name:\t\\nTgid:\t1" STATUS_IDS
	                                   "Groups:\t4 27 \nNSpid:\t4260\t80\t7\nCapEff:\t000001ffffffffff\n"
	                                   "voluntary_ctxt_switches:\t12\nnonvoluntary_ctxt_switches:\t34\n",
	                                   &status),
	                 0);
	assert_int_equal(status.tgid, 4242);
	assert_int_equal(status.tracer, 99);
	assert_int_equal(status.uid, 1000);
	assert_int_equal(status.fs_uid, 1003);
	assert_int_equal(status.fs_gid, 53);
	assert_int_equal(status.group_count, 2);
	assert_int_equal(status.groups[1], 27);
	assert_int_equal(status.namespace_tid, 7);
	assert_true(status.nested);
	assert_int_equal(status.capabilities, 0x1ffffffffff);
	assert_int_equal(status.sleeps, 12);
}

static void a_core_dump_is_known_with_or_without_the_line_for_it(void **state)
{
	struct task_stat lives, dies;
	struct task_status silent, dumping, not_dumping;
	assert_int_equal(task_parse_stat("1 (a) D 0 0 0 0 0 4194368 0 0 0 0 0 0 0 0 0 0 9 0 5\n", &lives), 0);
	assert_int_equal(task_parse_stat("1 (a) D 0 0 0 0 0 4195396 0 0 0 0 0 0 0 0 0 0 9 0 5\n", &dies), 0);
	assert_int_equal(task_parse_status(STATUS_IDS, &silent), 0);
	assert_int_equal(task_parse_status(STATUS_IDS "CoreDumping:\t1\n", &dumping), 0);
	assert_int_equal(task_parse_status(STATUS_IDS "CoreDumping:\t0\n", &not_dumping), 0);
	assert_true(task_is_dumping_core(&dies, &silent));
	assert_false(task_is_dumping_core(&lives, &silent));
	assert_true(task_is_dumping_core(&lives, &dumping));
	assert_false(task_is_dumping_core(&dies, &not_dumping));
}

/* As when the process has ended, and another has got its pid. */
static void no_signal_goes_to_a_pid_that_the_descriptor_does_not_name(void **state)
{
	pid_t ended = fork();
	if (ended == 0)
		_exit(0);
	_cleanup_(closep) int proc_fd = proc_open(ended);
	assert_true(proc_fd >= 0);
	assert_int_equal(waitpid(ended, NULL, 0), ended);
	assert_true(proc_has_ended(proc_fd, ended));
	assert_int_equal(proc_signal_as_tracer(proc_fd, getpid(), SIGKILL), -ESRCH);
}

static void status_needs_only_the_ids(void **state)
{
	struct task_status status;
	assert_int_equal(task_parse_status("Name:\tjava" STATUS_IDS "Groups:\t \n12\n", &status), 0);
	assert_int_equal(status.group_count, 0);
	assert_false(status.nested);
	/* A missing user must not read as root. */
	assert_int_equal(task_parse_status("Name:\tjava\nTgid:\t1\nGid:\t1\t1\t1\t1\n", &status), -EINVAL);
	assert_int_equal(task_parse_status("Name:\tjava\nTgid:\t1\nGid:\t1\t1\t1\t1\nUid:\t1\t1", &status),
	                 -EINVAL);
}

static void syscall_has_three_forms(void **state)
{
	struct task_syscall call;
	assert_int_equal(
		task_parse_syscall("202 0x7f00a0 0x80 0x2 0x0 0x0 0xffffffffffffffff 0x7ffd10 0x7f1234\n",
	                           &call),
		0);
	assert_int_equal(call.number, SYS_futex);
	assert_int_equal(call.arguments[0], 0x7f00a0);
	assert_int_equal(call.arguments[5], UINT64_MAX);
	assert_int_equal(call.sp, 0x7ffd10);
	assert_int_equal(call.pc, 0x7f1234);

	assert_int_equal(task_parse_syscall("-1 0x7ffd10 0x7f1234\n", &call), 0);
	assert_int_equal(call.number, SYSCALL_NONE);
	assert_int_equal(call.pc, 0x7f1234);

	assert_int_equal(task_parse_syscall("running\n", &call), 0);
	assert_int_equal(call.number, SYSCALL_RUNNING);

	for (const char *const *bad = STRINGS("", "\n", "202 0x1 0x2\n", "-1 0x1\n", "asleep\n"); *bad; bad++)
		assert_int_equal(task_parse_syscall(*bad, &call), -EINVAL);
}

static void schedstat_and_io_give_counters(void **state)
{
	struct task_schedstat counts;
	assert_int_equal(task_parse_schedstat("98765432109876 555 42\n", &counts), 0);
	assert_int_equal(counts.cpu_ns, 98765432109876);
	assert_int_equal(counts.queued_ns, 555);
	assert_int_equal(counts.runs, 42);
	assert_int_equal(task_parse_schedstat("1 2\n3\n", &counts), -EINVAL);

	uint64_t bytes;
	assert_int_equal(task_parse_io("rchar: 5000000000\nwchar: 7\nsyscr: 9\nread_bytes: 4096\n", &bytes),
	                 0);
	assert_int_equal(bytes, 5000000007);
	assert_int_equal(task_parse_io("rchar: 5\n", &bytes), -EINVAL);
}

static void the_kernels_own_files_parse(void **state)
{
	const char *name = "x) Z 1\nTgid:\t1";
	assert_int_equal(prctl(PR_SET_NAME, name), 0);
	_cleanup_(closep) int proc_fd = proc_open(getpid());
	struct task_stat stat;
	assert_int_equal(task_read_stat(proc_fd, gettid(), &stat), 0);
	assert_string_equal(stat.name, name);
	assert_int_equal(stat.state, 'R');
	assert_int_equal(stat.parent, getppid());

	struct task_status status;
	assert_int_equal(task_read_status(proc_fd, 0, &status), 0);
	assert_int_equal(status.tgid, getpid());
	assert_int_equal(status.uid, getuid());
	assert_int_equal(task_read_stat(proc_fd, INT32_MAX, &stat), -ESRCH);

	_cleanup_(maps_done) struct maps maps = {0};
	assert_int_equal(maps_read(proc_fd, 0, &maps), 0);
	assert_true(maps_find(&maps, (uintptr_t)maps_read)->executable);
}

static void maps_give_ranges_and_paths(void **state)
{
	_cleanup_(maps_done) struct maps maps = {0};
	maps_parse("1000-3000 r-xp 00026000 103:0a 1835                /my app/lib a.so (deleted)\n"
	           "3000-4000 ---p 00000000 00:00 0 \n"
	           "8000-9000 rw-s 00000000 00:01 7                    /memfd:heap\n"
	           "ffffffffff600000-ffffffffff601000 --xp 00000000 00:00 0     [vsyscall]",
	           &maps);
	assert_int_equal(maps.mappings.count, 4);
	const struct mapping *library = maps_find(&maps, 0x2fff);
	assert_ptr_equal(library, maps_find_file(&maps, "lib a.so"));
	assert_string_equal(library->path, "/my app/lib a.so");
	assert_true(library->deleted && library->readable && library->executable && !library->shared);
	assert_int_equal(library->file_offset, 0x26000);
	assert_int_equal(library->device, makedev(0x103, 10));
	assert_int_equal(library->inode, 1835);

	assert_null(maps_find(&maps, 0x3000)->path);
	assert_false(maps_find(&maps, 0x3000)->readable);
	assert_true(maps_find(&maps, 0x8000)->shared);
	assert_string_equal(maps_find(&maps, 0xffffffffff600000)->path, "[vsyscall]");
	assert_null(maps_find(&maps, 0xfff));
	assert_null(maps_find(&maps, 0x4000));
	assert_null(maps_find_file(&maps, "a.so"));
}

static void maps_stay_in_order_when_lines_repeat_or_are_damaged(void **state)
{
	_cleanup_(maps_done) struct maps maps = {0};
	maps_parse("1000-3000 rw-p 00000000 00:00 0 \n"
	           "1000-2000 rw-p 00000000 00:00 0 \n"
	           "\n"
	           "7000-6000 rw-p 00000000 00:00 0 \n"
	           "7000-8000 rw\n"
	           "2000-5000 r--p 00004000 08:01 9 /data\n",
	           &maps);
	assert_int_equal(maps.mappings.count, 2);
	const struct mapping *grown = maps_find(&maps, 0x4fff);
	assert_int_equal(grown->start, 0x3000);
	assert_int_equal(grown->file_offset, 0x5000);
}

static void a_lock_has_the_holder_that_its_waiter_is_listed_under(void **state)
{
	const char *locks = "1: POSIX  ADVISORY  WRITE 100 fe:01:1835 0 9\n"
			    "1: -> POSIX  ADVISORY  WRITE 201 fe:01:1835 0 9\n"
			    "1:  -> POSIX  ADVISORY  WRITE 202 fe:01:1835 0 9\n"
			    "2: POSIX  ADVISORY  WRITE 101 fe:01:1835 10 EOF\n"
			    "2: -> POSIX  ADVISORY  READ 203 fe:01:1835 10 EOF\n"
			    "3: OFDLCK ADVISORY  WRITE -1 00:2a:77 0 EOF\n"
			    "3: -> OFDLCK ADVISORY  WRITE -1 00:2a:77 0 EOF\n"
			    "4: FLOCK  ADVISORY  WRITE 102 fe:01:18350 0 EOF";
	assert_int_equal(file_locks_parse_holder(locks, 1835, 201), 100);
	assert_int_equal(file_locks_parse_holder(locks, 1835, 202), 100);
	assert_int_equal(file_locks_parse_holder(locks, 1835, 203), 101);
	assert_int_equal(file_locks_parse_holder(locks, 77, 204), FILE_LOCK_NO_PID);
	assert_int_equal(file_locks_parse_holder(locks, 1835, 204), 0);
	assert_int_equal(file_locks_parse_holder(locks, 18350, 201), 0);
	assert_int_equal(file_locks_parse_holder("\n \n:\n", 1835, 201), 0);
}

static void a_waiter_that_is_named_counts_before_one_that_is_not(void **state)
{
	const char *locks = "1: POSIX  ADVISORY  WRITE 100 fe:01:1835 0 9\n"
			    "1: -> OFDLCK ADVISORY  WRITE -1 fe:01:1835 0 9\n"
			    "2: POSIX  ADVISORY  WRITE 101 fe:01:1835 10 19\n"
			    "2: -> POSIX  ADVISORY  WRITE 201 fe:01:1835 10 19\n";
	assert_int_equal(file_locks_parse_holder(locks, 1835, 201), 101);
	assert_int_equal(file_locks_parse_holder(locks, 1835, 202), 100);
}

static void assert_socket(const char *table, const char *line, const char *name)
{
	_cleanup_(socket_table_done) struct socket_table sockets = {0};
	_cleanup_(freep) char *text =
		xasprintf("  sl  local_address rem_address st a b c d e inode\n%s\n", line);
	socket_table_parse(&sockets, table, text);
	const struct socket_row *row = socket_table_find(&sockets, 555);
	assert_string_equal(row ? socket_row_name(row, &sockets.arena) : "none", name);
}

#define INET_TAIL " 01 00000000:00000000 00:00000000 00000000  1000        0 555 1 0000 20 4 30 10 -1"
#define ANY_V6 "00000000000000000000000000000000"

static void an_internet_socket_is_named_by_its_peer(void **state)
{
	assert_socket("tcp", "   0: 0100007F:D431 0700000A:1538" INET_TAIL, "tcp 10.0.0.7:5432");
	assert_socket("tcp", "   0: 00000000:1F90 00000000:0000" INET_TAIL, "tcp listening on 0.0.0.0:8080");
	assert_socket("udp6", "12: " ANY_V6 ":0035 " ANY_V6 ":0000" INET_TAIL, "udp listening on [::]:53");
	assert_socket("tcp6", "0: " ANY_V6 ":D431 B80D0120000000000000000001000000:01BB" INET_TAIL,
	              "tcp [2001:db8::1]:443");
	assert_socket("tcp6", "0: " ANY_V6 ":D431 0000000000000000FFFF00000700000A:1538" INET_TAIL,
	              "tcp 10.0.0.7:5432");
	assert_socket("tcp", "0: 0100007F:D431 07000A:1538" INET_TAIL, "none");
	assert_socket("tcp", "0: 0100007F:D431", "none");
}

#define UNIX_HEAD "0000000000000000: 00000003 00000000 00000000 0001 03   555"

static void a_unix_socket_is_named_by_its_path(void **state)
{
	assert_socket("unix", UNIX_HEAD " /run/db.sock", "unix /run/db.sock");
	assert_socket("unix", UNIX_HEAD " /run/my  db/a b c d", "unix /run/my  db/a b c d");
	assert_socket("unix", UNIX_HEAD " @abstract", "unix @abstract");
	assert_socket("unix", UNIX_HEAD, "unix socket:[555]");
}

static void two_files_of_one_name_are_told_apart(void **state)
{
	_cleanup_(closep) int proc_fd = proc_open(getpid());
	_cleanup_(closep) int first = memfd_create("db.lock", 0), second = memfd_create("db.lock", 0),
			      again = dup(first);
	assert_int_not_equal(file_identity(proc_fd, getpid(), first),
	                     file_identity(proc_fd, getpid(), second));
	assert_int_equal(file_identity(proc_fd, getpid(), first), file_identity(proc_fd, getpid(), again));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stat_takes_any_name),
		cmocka_unit_test(stat_cuts_a_long_name_and_refuses_a_short_line),
		cmocka_unit_test(status_gives_ids_and_rights),
		cmocka_unit_test(a_core_dump_is_known_with_or_without_the_line_for_it),
		cmocka_unit_test(no_signal_goes_to_a_pid_that_the_descriptor_does_not_name),
		cmocka_unit_test(status_needs_only_the_ids),
		cmocka_unit_test(syscall_has_three_forms),
		cmocka_unit_test(schedstat_and_io_give_counters),
		cmocka_unit_test(the_kernels_own_files_parse),
		cmocka_unit_test(maps_give_ranges_and_paths),
		cmocka_unit_test(maps_stay_in_order_when_lines_repeat_or_are_damaged),
		cmocka_unit_test(a_lock_has_the_holder_that_its_waiter_is_listed_under),
		cmocka_unit_test(a_waiter_that_is_named_counts_before_one_that_is_not),
		cmocka_unit_test(an_internet_socket_is_named_by_its_peer),
		cmocka_unit_test(a_unix_socket_is_named_by_its_path),
		cmocka_unit_test(two_files_of_one_name_are_told_apart),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
