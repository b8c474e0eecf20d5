#include "daemon/watch/heap-gauge.h"

#include "base/text.h"

#define TIMEOUT_US (10 * SEC)
/* A JVM may be found before it has a heap. */
#define FIRST_TRIES 3
#define CHANGE_PARTS 10
#define CHANGE_MIN (8 * MIB)

bool heap_gauge_is_due(const struct heap_gauge *gauge, uint64_t resident)
{
	uint64_t change = MAX(resident, gauge->resident) - MIN(resident, gauge->resident);
	if (gauge->worker)
		return false;
	if (!gauge->note.max && gauge->tries < FIRST_TRIES)
		return true;
	return change >= MAX(gauge->resident / CHANGE_PARTS, CHANGE_MIN);
}

static int read_heap(void *context, void *answer)
{
	const struct heap_gauge *gauge = context;
	struct heap_note *note = answer;
	_cleanup_(report_freep) struct report *report = NULL;
	if (inspect_heap_size(gauge->pid, &report) < 0 || !report->process.heap_max)
		return EXIT_FAILURE;
	*note = (struct heap_note){report->process.heap_used, report->process.heap_max};
	COPY_TEXT(note->jvm_version, report->process.jvm_version);
	COPY_TEXT(note->main_class, report->process.main_class);
	return EXIT_SUCCESS;
}

static void on_read(void *context, int status, void *answer)
{
	struct heap_gauge *gauge = context;
	struct heap_note *note = &gauge->note;
	gauge->worker = NULL;
	if (status != EXIT_SUCCESS)
		return;
	*note = *(const struct heap_note *)answer;
	note->read_at = monotonic_us();
	note->jvm_version[sizeof(note->jvm_version) - 1] = '\0';
	note->main_class[sizeof(note->main_class) - 1] = '\0';
}

void heap_gauge_start(struct heap_gauge *gauge, struct workers *workers, pid_t pid, uint64_t resident)
{
	gauge->pid = pid;
	gauge->resident = resident;
	gauge->tries++;
	struct worker_spec spec = {
		.work = read_heap,
		.done = on_read,
		.context = gauge,
		.answer_size = sizeof(struct heap_note),
		.memory_cap = INSPECT_MEMORY_CAP,
		.timeout_us = TIMEOUT_US,
	};
	gauge->worker = worker_start(workers, &spec);
}

void heap_gauge_take_digest(struct heap_gauge *gauge, const struct digest *digest)
{
	/* The first reading is left to the child that also gets the names. */
	if (!digest->heap_max || !gauge->note.max)
		return;
	gauge->note.used = digest->heap_used;
	gauge->note.max = digest->heap_max;
	gauge->note.read_at = monotonic_us();
}

void heap_gauge_done(struct heap_gauge *gauge)
{
	worker_cancel(TAKE_PTR(gauge->worker));
}
