#include "capture/perf.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "arch/arch.h"

/* Longer than a sleeper takes to wake, check and sleep again. */
#define PERIOD_NS 250000
/* A record's size is a 16-bit number, so one sample cannot hold more. */
#define RING_DATA_SIZE (64 * KIB)
#define STACK_SAMPLE_SIZE (RING_DATA_SIZE - 512)

struct sample_record {
	struct perf_event_header header;
	uint64_t abi;
	uint64_t registers[CPU_REGISTERS];
	uint64_t stack_room;
	uint8_t stack[STACK_SAMPLE_SIZE];
	uint64_t stack_size;
};

/* A page of the kernel's bookkeeping comes before the data. */
static size_t ring_size(void)
{
	return getpagesize() + RING_DATA_SIZE;
}

static int open_for_thread(struct perf_event_attr *event, pid_t tid)
{
	long fd = syscall(SYS_perf_event_open, event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? negative_errno() : (int)fd;
}

static int open_event(pid_t tid, bool user_mode_only)
{
	struct perf_event_attr event = {
		.size = sizeof(event),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = PERIOD_NS,
		.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.sample_stack_user = STACK_SAMPLE_SIZE,
		.disabled = true,
		.exclude_kernel = user_mode_only,
		.exclude_hv = true,
	};
	for (size_t i = 0; i < ELEMENTS(perf_registers); i++)
		event.sample_regs_user |= UINT64_C(1) << perf_registers[i].number;
	return open_for_thread(&event, tid);
}

int perf_request_open(pid_t tid, struct perf_request *ret)
{
	int fd = open_event(tid, false);
	if (fd == -EACCES)
		fd = open_event(tid, true);
	if (fd < 0)
		return fd == -EMFILE ? -ENOBUFS : fd;

	/* The ring counts against the limit on locked memory. */
	void *ring = mmap(NULL, ring_size(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED) {
		close(fd);
		return -ENOBUFS;
	}
	*ret = (struct perf_request){ring, fd};
	/* This enables the event for one sample. */
	int r = ioctl(fd, PERF_EVENT_IOC_REFRESH, 1) < 0 ? negative_errno() : 0;
	if (r < 0)
		perf_request_close(ret);
	return r;
}

void perf_request_close(struct perf_request *request)
{
	if (!request->ring)
		return;
	munmap(TAKE_PTR(request->ring), ring_size());
	close(request->fd);
}

bool perf_request_read(const struct perf_request *request, struct perf_sample *ret)
{
	const struct perf_event_mmap_page *page = request->ring;
	if (!page || __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE) < sizeof(struct sample_record))
		return false;
	const struct sample_record *record = (const void *)((const char *)page + getpagesize());
	if (record->header.type != PERF_RECORD_SAMPLE || record->header.size != sizeof(*record) ||
	    record->abi != PERF_SAMPLE_REGS_ABI_64)
		return false;

	*ret = (struct perf_sample){.stack = record->stack,
	                            .stack_size = MIN(record->stack_size, STACK_SAMPLE_SIZE)};
	for (size_t i = 0; i < ELEMENTS(perf_registers); i++)
		register_set(&ret->registers, perf_registers[i].own, record->registers[i]);
	return true;
}

void tripwire_set(struct tripwire *tripwire, pid_t tid, uint64_t address)
{
	struct perf_event_attr event = {
		.size = sizeof(event),
		.type = PERF_TYPE_BREAKPOINT,
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = address,
		.bp_len = CPU_BREAKPOINT_LENGTH,
		.sample_period = 1,
		.disabled = true,
		.exclude_kernel = true,
		.exclude_hv = true,
	};
	_cleanup_(closep) int fd = open_for_thread(&event, tid);
	/* It is enabled for one hit, so a thread that passes often pays for it once. */
	if (fd >= 0 && ioctl(fd, PERF_EVENT_IOC_REFRESH, 1) >= 0)
		*tripwire = (struct tripwire){TAKE_FD(fd), true};
}

bool tripwire_was_hit(const struct tripwire *tripwire)
{
	uint64_t hits;
	return read(tripwire->fd, &hits, sizeof(hits)) != sizeof(hits) || hits;
}

void tripwire_clear(struct tripwire *tripwire)
{
	if (TAKE(tripwire->is_set, false))
		close(tripwire->fd);
}
