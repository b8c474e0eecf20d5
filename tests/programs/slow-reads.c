/* Preloaded into jhang. It sleeps now and then between two reads of the target, as if it had lost the CPU. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define READS_PER_SLEEP 12
#define SLEEP_US_MAX 3000

ssize_t process_vm_readv(pid_t pid, const struct iovec *local, unsigned long local_count,
                         const struct iovec *remote, unsigned long remote_count, unsigned long flags)
{
	if (arc4random_uniform(READS_PER_SLEEP) == 0)
		usleep(arc4random_uniform(SLEEP_US_MAX));
	return syscall(SYS_process_vm_readv, pid, local, local_count, remote, remote_count, flags);
}
