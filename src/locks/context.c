#include "locks/context.h"

#include "base/text.h"
#include "base/timespan.h"

/* How long one look waits in all for collections to end. */
#define PATIENCE_US (500 * MSEC)

struct topic {
	const char *name;
	struct map map;
};

void wait_context_init(struct wait_context *context, struct snapshot *snapshot, uint64_t now_us)
{
	*context = (struct wait_context){snapshot, &snapshot->target->recent.memory, now_us, PATIENCE_US};
	program_init(&context->for_spins, snapshot);
	program_init(&context->for_holders, snapshot);
	memory_cache_forget(&snapshot->target->recent);
}

void wait_context_done(struct wait_context *context)
{
	kernel_answers_done(&context->kernel);
	program_done(&context->for_spins);
	program_done(&context->for_holders);
	FOREACH (topic, context->topics)
		map_done(&(*topic)->map);
	free(context->topics.items);
	arena_done(&context->arena);
}

struct map *wait_context_map(struct wait_context *context, const char *name)
{
	FOREACH (topic, context->topics)
		if (streq((*topic)->name, name))
			return &(*topic)->map;
	struct topic *topic = ARENA_NEW(&context->arena, struct topic);
	topic->name = name;
	VECTOR_ADD(&context->topics, topic);
	return &topic->map;
}
