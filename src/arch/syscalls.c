#include "arch/syscalls.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include "base/missing.h"
#include "base/text.h"

/* The range of the kernel's codes for restarting a call. */
#define ERESTARTSYS 512
#define ERESTART_RESTARTBLOCK 516

#define CALL(call, ...) [SYS_##call] = {#call, __VA_ARGS__}
#define NO_PEER .waits_for_no_peer = true

static const struct syscall_traits calls[] = {
	CALL(futex, SYSCALL_FUTEX, .limit = FOURTH),
	CALL(flock, SYSCALL_FLOCK, .fd = FIRST),
	CALL(fcntl, SYSCALL_FCNTL, .fd = FIRST),
	CALL(restart_syscall, SYSCALL_RESTART),

	CALL(read, SYSCALL_WAITS, WAIT_IO, STOP_FAILS | STOP_CUTS_SHORT, .fd = FIRST),
	CALL(readv, SYSCALL_WAITS, WAIT_IO, STOP_FAILS | STOP_CUTS_SHORT, .fd = FIRST),
	CALL(pread64, SYSCALL_WAITS, WAIT_IO, STOP_CUTS_SHORT, .fd = FIRST),
	CALL(preadv, SYSCALL_WAITS, WAIT_IO, STOP_CUTS_SHORT, .fd = FIRST),
	CALL(preadv2, SYSCALL_WAITS, WAIT_IO, STOP_FAILS | STOP_CUTS_SHORT, .fd = FIRST),
	CALL(write, SYSCALL_WAITS, WAIT_IO, STOP_FAILS | STOP_CUTS_SHORT, .fd = FIRST),
	CALL(writev, SYSCALL_WAITS, WAIT_IO, STOP_FAILS | STOP_CUTS_SHORT, .fd = FIRST),
	CALL(pwrite64, SYSCALL_WAITS, WAIT_IO, STOP_CUTS_SHORT, .fd = FIRST),
	CALL(pwritev, SYSCALL_WAITS, WAIT_IO, STOP_CUTS_SHORT, .fd = FIRST),
	CALL(pwritev2, SYSCALL_WAITS, WAIT_IO, STOP_FAILS | STOP_CUTS_SHORT, .fd = FIRST),
	CALL(recvfrom, SYSCALL_WAITS, WAIT_IO, STOP_FAILS | STOP_CUTS_SHORT, .fd = FIRST),
	CALL(recvmsg, SYSCALL_WAITS, WAIT_IO, STOP_FAILS | STOP_CUTS_SHORT, .fd = FIRST),
	CALL(recvmmsg, SYSCALL_WAITS, WAIT_IO, STOP_FAILS | STOP_CUTS_SHORT, .fd = FIRST, .limit = FIFTH),
	CALL(sendto, SYSCALL_WAITS, WAIT_IO, STOP_FAILS | STOP_CUTS_SHORT, .fd = FIRST),
	CALL(sendmsg, SYSCALL_WAITS, WAIT_IO, STOP_FAILS | STOP_CUTS_SHORT, .fd = FIRST),
	CALL(sendmmsg, SYSCALL_WAITS, WAIT_IO, STOP_FAILS | STOP_CUTS_SHORT, .fd = FIRST),
	CALL(sendfile, SYSCALL_WAITS, WAIT_IO, STOP_FAILS | STOP_CUTS_SHORT, .fd = FIRST),
	CALL(splice, SYSCALL_WAITS, WAIT_IO, STOP_FAILS | STOP_CUTS_SHORT, .fd = FIRST, .second_fd = THIRD),
	CALL(accept, SYSCALL_WAITS, WAIT_IO, STOP_FAILS, NO_PEER, .fd = FIRST),
	CALL(accept4, SYSCALL_WAITS, WAIT_IO, STOP_FAILS, NO_PEER, .fd = FIRST),
	CALL(connect, SYSCALL_WAITS, WAIT_IO, STOP_FAILS, .fd = FIRST),
	CALL(ioctl, SYSCALL_WAITS, WAIT_IO, .fd = FIRST),
	CALL(fsync, SYSCALL_WAITS, WAIT_IO, .fd = FIRST),
	CALL(fdatasync, SYSCALL_WAITS, WAIT_IO, .fd = FIRST),
	CALL(io_uring_enter, SYSCALL_WAITS, WAIT_IO, STOP_FAILS, NO_PEER, .fd = FIRST, .signal_mask = FIFTH),
	CALL(epoll_pwait, SYSCALL_WAITS, WAIT_IO, STOP_FAILS, NO_PEER, .fd = FIRST, .limit_ms = FOURTH,
             .signal_mask = FIFTH),
	CALL(epoll_pwait2, SYSCALL_WAITS, WAIT_IO, STOP_FAILS, NO_PEER, .fd = FIRST, .limit = FOURTH,
             .signal_mask = FIFTH),
	CALL(mq_timedreceive, SYSCALL_WAITS, WAIT_IO, .fd = FIRST, .limit = FIFTH),
	CALL(mq_timedsend, SYSCALL_WAITS, WAIT_IO, .fd = FIRST, .limit = FIFTH),
	CALL(openat, SYSCALL_WAITS, WAIT_IO, .path = SECOND),
	CALL(ppoll, SYSCALL_WAITS, WAIT_IO, .poll_list = FIRST, .fd_count = SECOND, .limit = THIRD),
	CALL(pselect6, SYSCALL_WAITS, WAIT_IO, .fd_count = FIRST, .limit = FIFTH),
	CALL(io_getevents, SYSCALL_WAITS, WAIT_IO, STOP_FAILS, .limit = FIFTH),
	CALL(io_pgetevents, SYSCALL_WAITS, WAIT_IO, .limit = FIFTH),
	CALL(msgrcv, SYSCALL_WAITS, WAIT_IO),
	CALL(msgsnd, SYSCALL_WAITS, WAIT_IO),
	CALL(nanosleep, SYSCALL_WAITS, WAIT_SLEEP, .limit = FIRST),
	CALL(clock_nanosleep, SYSCALL_WAITS, WAIT_SLEEP, .limit = THIRD),
	CALL(rt_sigsuspend, SYSCALL_WAITS, WAIT_SLEEP),
	CALL(rt_sigtimedwait, SYSCALL_WAITS, WAIT_SLEEP, STOP_FAILS, .limit = THIRD),
	CALL(wait4, SYSCALL_WAITS, WAIT_CHILD, .child = FIRST),
	CALL(waitid, SYSCALL_WAITS, WAIT_CHILD, .child = SECOND, .child_kind = FIRST),
	CALL(semop, SYSCALL_WAITS, WAIT_SEMAPHORE, STOP_FAILS),
	CALL(semtimedop, SYSCALL_WAITS, WAIT_SEMAPHORE, STOP_FAILS, .limit = FOURTH),

	CALL(copy_file_range, SYSCALL_OTHER, .stop = STOP_CUTS_SHORT),
	CALL(getrandom, SYSCALL_OTHER, .stop = STOP_CUTS_SHORT),
	CALL(tee, SYSCALL_OTHER, .stop = STOP_CUTS_SHORT),
	CALL(vmsplice, SYSCALL_OTHER, .stop = STOP_CUTS_SHORT),

#ifdef SYS_poll /* newer CPUs have only the successors of these */
	CALL(epoll_wait, SYSCALL_WAITS, WAIT_IO, STOP_FAILS, NO_PEER, .fd = FIRST, .limit_ms = FOURTH),
	CALL(open, SYSCALL_WAITS, WAIT_IO, .path = FIRST),
	CALL(poll, SYSCALL_WAITS, WAIT_IO, .poll_list = FIRST, .fd_count = SECOND, .limit_ms = THIRD),
	CALL(select, SYSCALL_WAITS, WAIT_IO, .fd_count = FIRST, .limit = FIFTH),
	CALL(pause, SYSCALL_WAITS, WAIT_SLEEP),
	CALL(vfork, SYSCALL_WAITS, WAIT_CHILD),
#endif
};

static const struct syscall_traits unknown;

const struct syscall_traits *syscall_traits(long number)
{
	return number >= 0 && (size_t)number < ELEMENTS(calls) ? &calls[number] : &unknown;
}

const struct syscall_traits *syscall_named(const char *name)
{
	for (size_t number = 0; number < ELEMENTS(calls); number++)
		if (streq(calls[number].name, name))
			return &calls[number];
	return &unknown;
}

bool syscall_locks_file(long number, const uint64_t arguments[static 6])
{
	enum syscall_role role = syscall_traits(number)->role;
	int command = (int)syscall_argument(arguments, SECOND);
	return role == SYSCALL_FLOCK ||
	       (role == SYSCALL_FCNTL && (command == F_SETLKW || command == F_OFD_SETLKW));
}

bool syscall_is_open_ended(long number, const uint64_t arguments[static 6])
{
	const struct syscall_traits *call = syscall_traits(number);
	if (call->role == SYSCALL_FUTEX)
		return !syscall_argument(arguments, call->limit);
	return syscall_locks_file(number, arguments);
}

bool syscall_was_interrupted(long result)
{
	return result == -EINTR || (result <= -ERESTARTSYS && result >= -ERESTART_RESTARTBLOCK);
}
