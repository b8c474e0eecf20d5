#include "inspect/batches.h"

#include "hotspot/steady-read.h"
#include "stack/unmounted.h"

#define BATCH_SIZE 512
#define TIME_MAX_US (6 * SEC)

struct batches {
	struct wait_context context;
	uint32_t collections; /* as of which the context knows objects by their addresses */
	struct snapshot_thread thread;
	batch_visitor *visit;
	void *data;
};

static void visit_batch(struct batches *batches, size_t first, size_t end)
{
	struct snapshot *snapshot = batches->context.snapshot;
	struct snapshot_thread *thread = &batches->thread;
	uint32_t collections = heap_collections(snapshot->vm);
	if (TAKE(batches->collections, collections) != collections) {
		wait_context_done(&batches->context);
		wait_context_init(&batches->context, snapshot, monotonic_us());
	}
	for (size_t i = first; i < end; i++) {
		struct unmounted_thread room;
		stack_forget(thread);
		*thread = (struct snapshot_thread){0};
		unmounted_thread_init(thread, &room, &snapshot->virtual.all.items[i]);
		bool is_unmounted = unmounted_take_state(snapshot, thread);
		snapshot->virtual.all.items[i] = room.listed;
		batches->visit(&batches->context, i, is_unmounted ? thread : NULL, batches->data);
		thread->virtual = NULL;
	}
}

void batches_visit(struct snapshot *snapshot, batch_visitor *visit, void *data)
{
	struct virtual_threads *listed = &snapshot->virtual;
	struct batches batches = {.visit = visit, .data = data};
	uint64_t deadline = monotonic_us() + TIME_MAX_US;
	wait_context_init(&batches.context, snapshot, monotonic_us());
	size_t first = 0;
	for (; first < listed->all.count && monotonic_us() < deadline; first += BATCH_SIZE) {
		struct steady_read read = {snapshot->vm, &listed->patience_us};
		while (steady_read_again(&read))
			visit_batch(&batches, first, MIN(first + BATCH_SIZE, listed->all.count));
		listed->is_incomplete |= !read.is_steady;
	}
	listed->is_incomplete |= first < listed->all.count;
	wait_context_done(&batches.context);
	stack_forget(&batches.thread);
}
