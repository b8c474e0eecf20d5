/* Preloaded into jhang. The file $PTRACE_LOG appears as soon as it calls ptrace. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

long ptrace(int request, pid_t tid, void *address, void *data)
{
	const char *log = getenv("PTRACE_LOG");
	if (log)
		close(creat(log, 0644));
	return syscall(SYS_ptrace, request, tid, address, data);
}
