#include "postmortem/dumps/judge/owners.h"

#include "analysis/stuck.h"
#include "base/hash.h"
#include "base/text.h"
#include "model/idioms.h"
#include "postmortem/dumps/judge/waits.h"

/* A made-up tid is minus the thread's Java id if that is below this, and else lies beyond. */
#define JAVA_ID_LIMIT (1 << 30)

/* What a dump may tell a thread by. */
enum key_kind {
	KEY_MONITOR,
	KEY_SYNCHRONIZER,
	KEY_INITIALISER,
	KEY_JAVA_ID,
	KEY_NAME,
	KEY_PTHREAD,
};

/* Where two threads claim the same, neither is believed. */
struct claim {
	struct dump_thread *thread;
	const char *class;
	bool is_disputed, is_wanted;
};

static void claim(struct map *claims, enum key_kind kind, uint64_t key, struct dump_thread *thread,
                  const char *class)
{
	struct claim *known;
	if (!MAP_RECALL(claims, hash_number(key, kind), known))
		*known = (struct claim){thread, class};
	known->is_disputed |= known->thread != thread;
}

static struct claim *find_claim(const struct map *claims, enum key_kind kind, uint64_t key)
{
	return map_get(claims, hash_number(key, kind));
}

/* Two objects can have one identity hash. */
static struct dump_thread *claimant(const struct map *claims, enum key_kind kind, uint64_t key,
                                    const char *class)
{
	const struct claim *known = key ? find_claim(claims, kind, key) : NULL;
	if (!known || known->is_disputed || (class && known->class && !streq(class, known->class)))
		return NULL;
	return known->thread;
}

static uint64_t number_key(uint64_t number)
{
	return number ? hash_number(HASH_START, number) : 0;
}

static uint64_t text_key(const char *text)
{
	return text ? hash_string(HASH_START, text) : 0;
}

/* A thread in Object.wait is still said to have locked the monitor that it has let go of. Where the dump
 * cannot name that one, it is nearly always the innermost. */
static uint64_t released_monitor(const struct dump_thread *thread)
{
	const struct frame *top = dump_thread_top_java_frame(thread);
	bool is_unnamed = top && frame_is(top, IDIOM_OBJECT_WAIT) && !thread->wanted.id;
	return is_unnamed && thread->holds.count ? thread->holds.items[0].lock.id : thread->wanted.id;
}

static void claim_locks(struct map *claims, struct dump_thread *thread)
{
	uint64_t released = thread->model.wait ? released_monitor(thread) : 0;
	FOREACH (hold, thread->holds)
		if (hold->is_synchronizer || hold->lock.id != released)
			claim(claims, hold->is_synchronizer ? KEY_SYNCHRONIZER : KEY_MONITOR,
			      number_key(hold->lock.id), thread, hold->lock.class);
}

static void claim_initialisers(struct map *claims, struct dump_thread *thread)
{
	FOREACH (frame, thread->model.frames) {
		if (!ends_with((*frame)->function, CLASS_INITIALISER))
			continue;
		uint64_t key = hash_bytes(HASH_START, (*frame)->function,
		                          strlen((*frame)->function) - strlen(CLASS_INITIALISER));
		claim(claims, KEY_INITIALISER, hash_byte(key, '\0'), thread, NULL);
	}
}

static bool may_be_for_java_lock(const struct wait *wait)
{
	return wait->kind == WAIT_MONITOR || wait->kind == WAIT_JAVA_LOCK || wait->kind == WAIT_PARK;
}

static struct dump_thread *holder_of(const struct map *claims, const struct wait *wait)
{
	return claimant(claims, wait->kind == WAIT_MONITOR ? KEY_MONITOR : KEY_SYNCHRONIZER,
	                number_key(wait->address), wait->object);
}

static struct dump_thread *named_owner(const struct map *claims, const struct dump_thread *thread)
{
	/* Some layouts give the owner's id, and none in their headers. */
	if (thread->owner_id && thread->model.java_id)
		return claimant(claims, KEY_JAVA_ID, number_key(thread->owner_id), NULL);
	return claimant(claims, KEY_NAME, text_key(thread->owner_name), NULL);
}

/* Threads that were read one after another can each name the other as the owner of one busy lock. */
static bool waits_for_the_same(const struct dump_thread *owner, const struct wait *wait)
{
	return owner->model.wait && wait->address && owner->wait.address == wait->address &&
	       streq(owner->wait.object, wait->object);
}

static struct dump_thread *find_owner(const struct map *claims, struct dump_thread *thread)
{
	struct wait *wait = &thread->wait;
	if (wait->kind == WAIT_CLASS_INIT) {
		struct dump_thread *runner = claimant(claims, KEY_INITIALISER, text_key(wait->object), NULL);
		wait->inferred = runner && runner != thread;
		return wait->inferred ? runner : NULL;
	}
	if (wait->kind == WAIT_JOIN && thread->native_wanted.id)
		return claimant(claims, KEY_PTHREAD, number_key(wait->address), NULL);
	/* In Object.wait, the owner that some formats name is no reason for the wait. */
	if (!may_be_for_java_lock(wait))
		return NULL;

	struct dump_thread *owner = thread->owner ?: named_owner(claims, thread) ?: holder_of(claims, wait);
	wait->anyone_may_release =
		wait->kind == WAIT_PARK && !starts_with(wait->object, "java.util.concurrent.");
	if (owner == thread && wait->anyone_may_release)
		return owner;
	return owner && !waits_for_the_same(owner, wait) && owner != thread ? owner : NULL;
}

static void set_owner(struct map *claims, struct dump_thread *thread)
{
	struct wait *wait = &thread->wait;
	struct dump_thread *owner = thread->owner = find_owner(claims, thread);
	/* A virtual thread is named though it is not listed, and so is one that a cut has lost. */
	bool owner_is_elsewhere =
		may_be_for_java_lock(wait) && thread->owner_name && !named_owner(claims, thread);
	if (!owner && !owner_is_elsewhere)
		return;
	wait->kind = wait->kind == WAIT_PARK ? WAIT_JAVA_LOCK : wait->kind;
	wait->owner_state = OWNER_THREAD;
	wait->owner = owner ? owner->model.tid : 0;
	wait->owner_name = owner ? NULL : thread->owner_name;

	struct claim *monitor = find_claim(claims, KEY_MONITOR, number_key(wait->address));
	if (monitor && monitor->thread == owner && wait->kind == WAIT_MONITOR)
		monitor->is_wanted = true;
}

/* Re-entry repeats a monitor, and the outermost frame is the one that took it. */
static void keep_contended_monitors(struct dump_set *set, const struct map *claims,
                                    struct dump_thread *thread)
{
	_cleanup_(vector_done) VECTOR(struct held_monitor) held = {0};
	for (size_t i = thread->holds.count; i-- > 0;) {
		const struct dump_hold *hold = &thread->holds.items[i];
		struct claim *monitor = find_claim(claims, KEY_MONITOR, number_key(hold->lock.id));
		if (monitor && monitor->thread == thread && TAKE(monitor->is_wanted, false))
			VECTOR_ADD(&held,
			           (struct held_monitor){hold->lock.class, hold->lock.id, hold->frame});
	}
	ARENA_KEEP(&set->arena, thread->model.holds, held);
}

static void number_threads(struct dump *dump)
{
	_cleanup_(tid_set_done) struct tid_set taken = {0};
	pid_t made_up = -JAVA_ID_LIMIT;
	FOREACH (each, dump->threads) {
		uint64_t java_id = (*each)->model.java_id;
		pid_t tid = (*each)->os_tid ?: java_id < JAVA_ID_LIMIT ? -(pid_t)java_id : 0;
		(*each)->model.tid = tid && tid_set_add(&taken, tid) ? tid : made_up--;
	}
}

void dump_find_owners(struct dump_set *set, struct dump *dump)
{
	_cleanup_(map_done) struct map claims = {0};
	bool has_named_owner = false, has_class_waiter = false;
	number_threads(dump);
	FOREACH (each, dump->threads) {
		dump_thread_decode(*each);
		claim_locks(&claims, *each);
		has_named_owner |= (*each)->owner_id || (*each)->owner_name;
		has_class_waiter |= (*each)->wanted_class != NULL;
	}
	FOREACH (each, dump->threads) {
		struct dump_thread *thread = *each;
		if (has_class_waiter)
			claim_initialisers(&claims, thread);
		if (thread->pthread)
			claim(&claims, KEY_PTHREAD, number_key(thread->pthread), thread, NULL);
		if (has_named_owner) {
			claim(&claims, KEY_JAVA_ID, number_key(thread->model.java_id), thread, NULL);
			claim(&claims, KEY_NAME, text_key(thread->model.name), thread, NULL);
		}
	}
	FOREACH (each, dump->threads)
		if ((*each)->model.wait)
			set_owner(&claims, *each);
	FOREACH (each, dump->threads)
		keep_contended_monitors(set, &claims, *each);
}

bool dump_has_stuck_threads(const struct dump *dump)
{
	_cleanup_(vector_done) struct thread_waits waits = {0};
	FOREACH (thread, dump->threads)
		if ((*thread)->owner)
			VECTOR_ADD(&waits, (struct thread_wait){(*thread)->model.tid, &(*thread)->wait});
	find_stuck_threads(&waits);
	FOREACH (wait, waits)
		if (wait->stuck)
			return true;
	return false;
}
