#include "postmortem/dumps/read/jvm-section.h"

#include "base/hash.h"
#include "base/text.h"
#include "postmortem/dumps/read/lock-line.h"
#include "postmortem/scan.h"

bool jvm_section_starts_at(const char *line)
{
	return starts_with(line, "Found one Java-level deadlock");
}

bool jvm_section_ends_at(const char *line)
{
	return starts_with(line, "Found ") && contains(line, " deadlock") && ends_with(line, ".");
}

void jvm_section_start(struct jvm_section *section)
{
	section->cycle = section->stacks_read = section->entries.count;
	section->has_stacks = false;
}

static void parse_name(struct jvm_section *section, struct dump_set *set, const char *line,
                       struct dump_thread **ret_stack_of)
{
	const char *name = dump_set_text(set, line + 1, strrchr(line, '"'));
	if (!section->has_stacks) {
		VECTOR_ADD(&section->entries, (struct section_entry){{.model.name = name}, section->cycle});
		set->thread_count++;
	} else if (section->stacks_read < section->entries.count) {
		struct dump_thread *next = &section->entries.items[section->stacks_read++].listed;
		*ret_stack_of = streq(next->model.name, name) ? next : NULL;
	}
}

/* "waiting to lock monitor 0x7f00 (object 0xff12, a Main$Account),"
 * "waiting for ownable synchronizer 0xff12, (a java.util.concurrent.locks.ReentrantLock$NonfairSync),"
 * "which is held by \"name\"" */
static bool parse_edge(struct dump_set *set, const char *line, struct dump_thread *waiter)
{
	const char *monitor = scan_past(line, "(object ") ?: scan_past(line, "(Object@");
	const char *lock = starts_with(line, "waiting for ownable synchronizer ");
	const char *owner = scan_past(line, "which is held by \"");
	if (monitor || lock) {
		lock_parse(set, monitor ?: lock, &waiter->wanted);
		waiter->state = monitor ? DUMP_BLOCKED : DUMP_STATE_UNKNOWN;
	}
	if (owner)
		waiter->owner_name = dump_set_text(set, owner, strrchr(owner, '"'));
	return monitor || lock || owner;
}

bool jvm_section_parse(struct jvm_section *section, struct dump_set *set, const char *line,
                       struct dump_thread **ret_stack_of)
{
	if (*line == '"' && ends_with(line + 1, "\":")) {
		parse_name(section, set, line, ret_stack_of);
		return true;
	}
	if (starts_with(line, "Java stack information for the threads listed above")) {
		section->has_stacks = true;
		return true;
	}
	return !section->has_stacks && section->entries.count > section->cycle &&
	       parse_edge(set, line, &section->entries.items[section->entries.count - 1].listed);
}

static uint64_t waiter_key(const char *name, uint64_t wanted)
{
	return hash_string(hash_number(HASH_START, wanted), name);
}

struct namesake {
	struct dump_thread *thread;
	struct namesake *next;
};

/* Names repeat, so the lock that it waits for helps to find a thread. Of several that are alike in both, the
 * one on a cycle holds a lock. */
static void index_waiters(const struct dump *dump, struct map *waiters)
{
	for (int holds = 0; holds <= 1; holds++)
		FOREACH (each, dump->threads) {
			if (((*each)->holds.count > 0) != holds)
				continue;
			uint64_t key = waiter_key((*each)->model.name, (*each)->wanted.id);
			struct namesake *link = ARENA_NEW(&waiters->arena, struct namesake);
			*link = (struct namesake){*each, map_get(waiters, key)};
			map_put(waiters, key, link);
		}
}

static struct dump_thread *take_waiter(struct map *waiters, const char *name, uint64_t wanted)
{
	struct namesake *link = map_get(waiters, waiter_key(name, wanted));
	if (link && link->next)
		map_put(waiters, waiter_key(name, wanted), link->next);
	return link ? link->thread : NULL;
}

static void find_threads(struct jvm_section *section, struct dump_set *set, struct dump *dump)
{
	_cleanup_(map_done) struct map waiters = {0};
	index_waiters(dump, &waiters);
	FOREACH (entry, section->entries) {
		const struct dump_thread *listed = &entry->listed;
		/* One that entered a monitor through JNI has no line for it. */
		entry->thread = take_waiter(&waiters, listed->model.name, listed->wanted.id)
		                        ?: take_waiter(&waiters, listed->model.name, 0);
		if (!entry->thread)
			entry->thread = dump_add_thread(set, dump, listed);
		entry->thread->wanted = listed->wanted;
		entry->thread->owner_name = listed->owner_name;
	}
}

/* Each entry's owner is the next entry, and the last one's is an earlier one. */
static const struct section_entry *owner_of(const struct jvm_section *section,
                                            const struct section_entry *entry)
{
	const struct section_entry *next = entry + 1, *end = section->entries.items + section->entries.count;
	if (next < end && next->cycle == entry->cycle)
		return streq(next->listed.model.name, entry->listed.owner_name) ? next : NULL;
	for (const struct section_entry *at = section->entries.items + entry->cycle; at < entry; at++)
		if (streq(at->listed.model.name, entry->listed.owner_name))
			return at;
	return NULL;
}

void jvm_section_apply(struct jvm_section *section, struct dump_set *set, struct dump *dump)
{
	if (section->entries.count)
		find_threads(section, set, dump);
	FOREACH (entry, section->entries) {
		const struct section_entry *owner = owner_of(section, entry);
		entry->thread->owner = owner ? owner->thread : NULL;
	}
	free(section->entries.items);
	*section = (struct jvm_section){0};
}
