#include "report/wait-graph.h"

#include "model/idioms.h"
#include "report/phrases.h"

struct builder {
	struct outline *outline;
	struct map owners; /* the threads that something waits for */
	struct map known;  /* the nodes of threads by address, and of what is awaited by wait_hash */
	struct wait_graph graph;
};

/* The innermost of the application's own frames, past the C++ library's code that was compiled into it. */
static const struct frame *telling_frame(const struct thread *thread)
{
	FOREACH (frame, thread->frames)
		if ((*frame)->origin == ORIGIN_APPLICATION && !(*frame)->native_method &&
		    !frame_is(*frame, IDIOM_HIDDEN_BY_JDK) && !frame_is(*frame, IDIOM_CXX_LIBRARY) &&
		    !frame_is(*frame, IDIOM_CXX_EXTENSION))
			return *frame;
	return NULL;
}

static struct graph_node *add_node(struct builder *builder, enum node_kind kind, const struct thread *thread,
                                   const char *label)
{
	struct graph_node *node = ARENA_NEW(&builder->outline->arena, struct graph_node);
	*node = (struct graph_node){
		.kind = kind,
		.index = builder->graph.count,
		.lines = {label},
		.standing = outline_standing(builder->outline, thread),
		.thread = thread,
	};
	VECTOR_ADD(&builder->graph, node);
	return node;
}

static struct graph_node *node_of_threads(struct builder *builder, struct thread_set threads)
{
	struct outline *outline = builder->outline;
	const struct thread *thread = threads.items[0];
	struct graph_node *node = map_get(&builder->known, (uintptr_t)thread);
	if (node && node->kind == NODE_THREADS)
		return node;
	node = add_node(builder, NODE_THREADS, thread, phrase_threads(outline, threads, true));
	node->thread_count = threads.count;
	const struct frame *frame = telling_frame(thread);
	if (frame) {
		node->lines[1] = phrase_function(outline, frame);
		node->lines[2] = phrase_location(outline, frame);
	}
	map_put(&builder->known, (uintptr_t)thread, node);
	return node;
}

static struct graph_node *node_of_owner(struct builder *builder, const struct thread *waiter)
{
	const struct wait *wait = waiter->wait;
	const struct thread *owner =
		wait->owner_state == OWNER_THREAD ? outline_thread(builder->outline, wait->owner) : NULL;
	if (owner)
		return node_of_threads(builder, (struct thread_set){&owner, 1});
	return add_node(builder, NODE_STRANGER, waiter, phrase_owner(builder->outline, wait));
}

static struct graph_node *node_of_awaited(struct builder *builder, const struct thread *waiter)
{
	const struct wait *wait = waiter->wait;
	bool owned = wait->owner_state != OWNER_UNKNOWN;
	uint64_t key = wait_hash(wait);
	if (!owned)
		key += wait->address ?: (uint64_t)(waiter - builder->outline->report->threads.items);
	struct graph_node *node = map_get(&builder->known, key);
	if (node && node->kind == NODE_AWAITED)
		return node;
	node = add_node(builder, NODE_AWAITED, waiter, phrase_awaited(builder->outline, wait));
	map_put(&builder->known, key, node);
	if (owned)
		node->edge = (struct graph_edge){
			.to = node_of_owner(builder, waiter),
			.words = phrase_relation(wait),
			.inferred = wait->inferred,
			.at_fault = node->standing == STANDING_AT_FAULT,
		};
	return node;
}

static void add_waiters(struct builder *builder, struct thread_set threads)
{
	const struct thread *thread = threads.items[0];
	struct graph_node *node = node_of_threads(builder, threads);
	if (thread->wait && thread->wait->kind != WAIT_SLEEP)
		node->edge = (struct graph_edge){
			.to = node_of_awaited(builder, thread),
			.words = threads.count == 1 ? "waits" : "wait",
			.at_fault = node->standing == STANDING_AT_FAULT,
		};
}

static bool is_wanted(const struct render_options *options, const struct thread_group *group)
{
	const struct wait *wait = group->members.items[0]->wait;
	if (group->finding || options->all || options->thread)
		return true;
	return wait && group->standing == STANDING_ACTIVE &&
	       (group->is_noted || wait->owner_state != OWNER_UNKNOWN);
}

/* An owner gets a node of its own, so that the arrow to it means one thread. */
static void add_group(struct builder *builder, const struct thread_group *group)
{
	_cleanup_(vector_done) VECTOR(const struct thread *) rest = {0};
	FOREACH (member, group->members) {
		if (!map_get(&builder->owners, (*member)->tid))
			VECTOR_ADD(&rest, *member);
		else
			add_waiters(builder, (struct thread_set){member, 1});
	}
	if (rest.count && is_wanted(builder->outline->options, group))
		add_waiters(builder, (struct thread_set){rest.items, rest.count});
}

/* An owner that --thread leaves out would seem to wait for nothing. The graph grows as this goes. */
static void follow_owners(struct builder *builder)
{
	for (size_t i = 0; i < builder->graph.count; i++) {
		struct graph_node *node = builder->graph.items[i];
		if (node->kind == NODE_THREADS && !render_selects(node->thread, builder->outline->options))
			add_waiters(builder, (struct thread_set){&node->thread, 1});
	}
}

struct wait_graph wait_graph_of(struct outline *outline)
{
	const struct render_options *options = outline->options;
	struct builder builder = {.outline = outline};
	FOREACH (thread, outline->report->threads)
		if (thread->wait && thread->wait->owner_state == OWNER_THREAD &&
		    (options->all || options->thread || outline_standing(outline, thread) < STANDING_WAITING))
			map_put(&builder.owners, thread->wait->owner, &builder);
	FOREACH (group, outline->groups)
		add_group(&builder, *group);
	follow_owners(&builder);
	map_done(&builder.owners);
	map_done(&builder.known);
	return builder.graph;
}
