#include "hotspot/virtual-threads.h"

#include "base/log.h"
#include "hotspot/hash-map.h"
#include "hotspot/statics.h"
#include "hotspot/steady-read.h"

#define CONTAINERS_CLASS "jdk.internal.vm.ThreadContainers"
#define SCOPE_CLASS "jdk.internal.vm.StackableScope"

#define THREADS_MAX (2 * 1000 * 1000)
#define SCOPES_MAX 64 /* in one thread, and in a line of threads that started one another */
#define BUCKETS_PER_READ 2048
#define PATIENCE_US (2 * SEC)
#define LISTING_TIME_US (5 * SEC)

/* The way from one of the JVM's roots to a set of threads. */
struct thread_container {
	enum {
		CONTAINER_ROOT,
		CONTAINER_REGISTERED,
		CONTAINER_SCOPE,
	} kind;
	uint32_t hash;               /* by which the registry keeps it */
	uint64_t java_thread;        /* a scope's owner is this platform thread, */
	struct virtual_thread owner; /* or this virtual one */
	unsigned index;              /* among the owner's scopes, from the outermost */
	unsigned generation;         /* how many scopes lead to it */
};

struct listing {
	struct virtual_threads *threads;
	struct vm *vm;
	VECTOR(const struct thread_container *) containers;
	uint64_t deadline_us;
};

void virtual_threads_done(struct virtual_threads *threads)
{
	free(threads->all.items);
	arena_done(&threads->arena);
}

void virtual_threads_detect(struct virtual_threads *threads, struct vm *vm,
                            const struct java_thread_vector *platform)
{
	if (threads->in_use || !platform->count || !vm_has(vm, "JavaThread::_vthread"))
		return;
	threads->vm = vm;
	threads->patience_us = PATIENCE_US;
	threads->in_use =
		virtual_thread_class_read(vm, java_thread_object(vm, platform->items), &threads->class);
}

pid_t virtual_thread_tid(uint64_t java_id)
{
	return java_id ? -(pid_t)(1 + (java_id - 1) % INT32_MAX) : 0;
}

pid_t thread_object_tid(struct vm *vm, uint64_t object)
{
	return virtual_thread_tid(object_number(vm, object, THREAD_CLASS, "tid", 8));
}

static uint64_t containers_static(struct vm *vm, const char *field)
{
	return class_static_reference(vm, class_of_jdk(vm, CONTAINERS_CLASS), field);
}

static uint64_t registry_table(struct vm *vm)
{
	return hash_map_table(vm, containers_static(vm, "CONTAINER_REGISTRY"));
}

static uint64_t root_set(struct vm *vm)
{
	return class_static_reference(vm, object_class(vm, containers_static(vm, "ROOT_CONTAINER")),
	                              "VTHREADS");
}

static uint64_t registered_set(struct vm *vm, uint32_t hash)
{
	_cleanup_(vector_done) struct address_vector nodes = {0};
	hash_map_look_up(vm, registry_table(vm), hash, &nodes);
	FOREACH (node, nodes) {
		if (hash_map_node_hash(vm, *node) != hash)
			continue;
		uint64_t reference = object_reference(vm, *node, HASH_MAP_NODE, "key");
		uint64_t container = object_reference(vm, reference, "java.lang.ref.Reference", "referent");
		return object_reference(vm, container, "java.util.concurrent.ThreadPerTaskExecutor",
		                        "threads")
		               ?: object_reference(vm, container, "jdk.internal.vm.SharedThreadContainer",
		                                   "virtualThreads");
	}
	return 0;
}

/* Innermost first. Returns their number. */
static unsigned read_scopes(struct vm *vm, uint64_t thread, uint64_t scopes[static SCOPES_MAX])
{
	unsigned count = 0;
	for (uint64_t scope = object_reference(vm, thread, THREAD_CLASS, "headStackableScopes");
	     scope && count < SCOPES_MAX; scope = object_reference(vm, scope, SCOPE_CLASS, "previous"))
		scopes[count++] = scope;
	return count;
}

static uint64_t set_of_scope(struct vm *vm, uint64_t scope)
{
	uint64_t flock =
		object_reference(vm, scope, "jdk.internal.misc.ThreadFlock$ThreadContainerImpl", "flock");
	return object_reference(vm, flock, "jdk.internal.misc.ThreadFlock", "threads");
}

static uint64_t container_table(struct vm *vm, const struct thread_container *container)
{
	if (container->kind == CONTAINER_ROOT)
		return hash_map_table(vm, root_set(vm));
	if (container->kind == CONTAINER_REGISTERED)
		return hash_map_table(vm, registered_set(vm, container->hash));

	uint64_t owner = container->java_thread
	                         ? heap_root(vm, container->java_thread, "JavaThread::_threadObj")
	                         : virtual_thread_locate(vm, &container->owner);
	uint64_t scopes[SCOPES_MAX];
	unsigned count = read_scopes(vm, owner, scopes);
	return container->index < count
	               ? hash_map_table(vm, set_of_scope(vm, scopes[count - 1 - container->index]))
	               : 0;
}

uint64_t virtual_thread_locate(struct vm *vm, const struct virtual_thread *thread)
{
	_cleanup_(vector_done) struct address_vector nodes = {0};
	hash_map_look_up(vm, container_table(vm, thread->container), thread->hash, &nodes);
	FOREACH (node, nodes) {
		uint64_t object = object_reference(vm, *node, HASH_MAP_NODE, "key");
		if (thread_object_tid(vm, object) == thread->tid)
			return object;
	}
	return 0;
}

uint64_t virtual_thread_recall(struct vm *vm, struct virtual_thread *thread)
{
	uint32_t collections = heap_collections(vm);
	if (thread->collections != collections || thread_object_tid(vm, thread->object) != thread->tid)
		thread->object = virtual_thread_locate(vm, thread);
	thread->collections = collections;
	return thread->object;
}

static void add_container(struct listing *listing, struct thread_container container)
{
	VECTOR_ADD(&listing->containers,
	           arena_copy(&listing->threads->arena, &container, 1, sizeof(container)));
}

/* No registry knows of a scope, so each is found through the thread that opened it. */
static void add_scopes(struct listing *listing, uint64_t owner, struct thread_container container)
{
	uint64_t scopes[SCOPES_MAX];
	unsigned count = container.generation < SCOPES_MAX ? read_scopes(listing->vm, owner, scopes) : 0;
	container.kind = CONTAINER_SCOPE;
	for (container.index = 0; container.index < count; container.index++)
		if (set_of_scope(listing->vm, scopes[count - 1 - container.index]))
			add_container(listing, container);
}

static void add_member(struct listing *listing, const struct thread_container *container, uint64_t node)
{
	struct vm *vm = listing->vm;
	uint64_t object = object_reference(vm, node, HASH_MAP_NODE, "key");
	if (object_class(vm, object) != listing->threads->class.klass)
		return;
	struct virtual_thread thread = {thread_object_tid(vm, object), hash_map_node_hash(vm, node),
	                                container, object, heap_collections(vm)};
	if (!thread.tid)
		return;
	VECTOR_ADD(&listing->threads->all, thread);
	add_scopes(listing, object,
	           (struct thread_container){.owner = thread, .generation = container->generation + 1});
}

/* `container` is NULL for the registry. Returns false once there are no more. */
static bool read_buckets(struct listing *listing, const struct thread_container *container, size_t first)
{
	struct vm *vm = listing->vm;
	uint64_t table = container ? container_table(vm, container) : registry_table(vm);
	size_t count = hash_map_bucket_count(vm, table), end = MIN(count, first + BUCKETS_PER_READ);
	_cleanup_(vector_done) struct address_vector nodes = {0};
	for (size_t i = first; i < end; i++) {
		hash_map_bucket(vm, table, i, &nodes);
		FOREACH (node, nodes) {
			if (container)
				add_member(listing, container, *node);
			else
				add_container(listing,
				              (struct thread_container){CONTAINER_REGISTERED,
				                                        hash_map_node_hash(vm, *node)});
		}
	}
	return end < count;
}

/* A table that doubles in between only gives some of its threads twice. */
static void read_set(struct listing *listing, const struct thread_container *container)
{
	struct virtual_threads *threads = listing->threads;
	bool has_more = true;
	for (size_t first = 0; has_more; first += BUCKETS_PER_READ) {
		size_t thread_count = threads->all.count, container_count = listing->containers.count;
		if (MAX(thread_count, container_count) > THREADS_MAX ||
		    monotonic_us() > listing->deadline_us) {
			threads->is_incomplete = true;
			return;
		}
		struct steady_read read = {listing->vm, &threads->patience_us};
		while (steady_read_again(&read)) {
			threads->all.count = thread_count;
			listing->containers.count = container_count;
			has_more = read_buckets(listing, container, first);
		}
		threads->is_incomplete |= !read.is_steady;
	}
}

static void add_roots(struct listing *listing, const struct java_thread_vector *platform)
{
	struct vm *vm = listing->vm;
	struct steady_read read = {vm, &listing->threads->patience_us};
	while (steady_read_again(&read)) {
		listing->containers.count = 0;
		add_container(listing, (struct thread_container){CONTAINER_ROOT});
		listing->threads->some_are_untracked =
			containers_static(vm, "ROOT_CONTAINER") && !root_set(vm);
		FOREACH (java, *platform)
			add_scopes(listing, java_thread_own_object(vm, java),
			           (struct thread_container){.java_thread = java->address});
	}
	listing->threads->is_incomplete = !read.is_steady;
}

static int oldest_first(const void *a, const void *b)
{
	return COMPARE(((const struct virtual_thread *)b)->tid, ((const struct virtual_thread *)a)->tid);
}

void virtual_threads_list(struct virtual_threads *threads, const struct java_thread_vector *platform)
{
	struct listing listing = {threads, threads->vm, .deadline_us = monotonic_us() + LISTING_TIME_US};
	struct virtual_thread_vector *all = &threads->all;
	all->count = 0;
	add_roots(&listing, platform);
	read_set(&listing, NULL);
	for (size_t i = 0; i < listing.containers.count; i++)
		read_set(&listing, listing.containers.items[i]);

	VECTOR_SORT(all, oldest_first);
	size_t kept = 0;
	FOREACH (thread, *all)
		if (!kept || thread->tid != all->items[kept - 1].tid)
			all->items[kept++] = *thread;
	all->count = kept;
	log_debug("%zu virtual threads are in %zu sets", all->count, listing.containers.count);
	free(listing.containers.items);
}

struct virtual_thread *virtual_threads_find(const struct virtual_threads *threads, pid_t tid)
{
	if (!threads->all.count)
		return NULL;
	return bsearch(&(struct virtual_thread){tid}, threads->all.items, threads->all.count,
	               sizeof(*threads->all.items), oldest_first);
}
