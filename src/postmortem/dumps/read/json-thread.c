#include "postmortem/dumps/read/json-thread.h"

#include "base/text.h"
#include "postmortem/dumps/read/header.h"
#include "postmortem/dumps/read/java-frame.h"
#include "postmortem/dumps/read/lock-line.h"

struct parts {
	struct dump_set *set;
	struct dump_thread thread;
	VECTOR(const struct frame *) frames;
	struct dump_holds holds;
};

/* Each of these takes a missing member, or one of another type, as empty. */

static json_object *member(json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

/* Up to JDK 26 the ids are strings, which json-c converts. */
static uint64_t number_of(json_object *value)
{
	return MAX(json_object_get_int64(value), 0);
}

static const char *keep(struct parts *parts, json_object *value)
{
	const char *text = json_string(value);
	return text ? dump_set_text(parts->set, text, strchr(text, '\0')) : NULL;
}

static void add_frame(struct parts *parts, const char *text)
{
	const struct frame *frame = text ? java_frame_parse(parts->set, text) : NULL;
	if (frame && parts->frames.count < DUMP_FRAMES_MAX)
		VECTOR_ADD(&parts->frames, frame);
}

static void add_hold(struct parts *parts, struct dump_lock lock, json_object *depth, bool is_synchronizer)
{
	int frame = depth ? json_object_get_int(depth) : -1;
	if (frame < 0 || (size_t)frame >= parts->frames.count)
		frame = -1;
	if (lock.id)
		VECTOR_ADD(&parts->holds, (struct dump_hold){lock, frame, is_synchronizer});
}

static struct dump_lock lock_of_string(struct parts *parts, json_object *value)
{
	struct dump_lock lock = {0};
	lock_parse(parts->set, json_string(value), &lock);
	return lock;
}

static struct dump_lock lock_of_info(struct parts *parts, json_object *info)
{
	return (struct dump_lock){(uint32_t)json_object_get_int64(member(info, "identityHashCode")),
	                          keep(parts, member(info, "className"))};
}

static void read_dump_to_file(struct parts *parts, json_object *object)
{
	struct dump_thread *thread = &parts->thread;
	thread->model.name = keep(parts, member(object, "name"));
	thread->model.java_id = number_of(member(object, "tid"));
	thread->is_virtual = json_object_get_boolean(member(object, "virtual"));
	state_parse(json_string(member(object, "state")), thread);

	json_object *blocker = member(object, "parkBlocker"), *stack = member(object, "stack");
	thread->wanted = lock_of_string(
		parts, member(object, "blockedOn") ?: member(object, "waitingOn") ?: member(blocker, "object"));
	thread->owner_id = number_of(member(blocker, "owner"));
	for (size_t i = 0; i < json_length(stack); i++)
		add_frame(parts, json_string(json_object_array_get_idx(stack, i)));

	json_object *owned = member(object, "monitorsOwned");
	for (size_t i = 0; i < json_length(owned); i++) {
		json_object *in_frame = json_object_array_get_idx(owned, i),
			    *locks = member(in_frame, "locks");
		for (size_t j = 0; j < json_length(locks); j++)
			add_hold(parts, lock_of_string(parts, json_object_array_get_idx(locks, j)),
			         member(in_frame, "depth"), false);
	}
}

static void add_element(struct parts *parts, json_object *element)
{
	const char *file = json_string(member(element, "fileName")) ?: "Unknown Source";
	if (json_object_get_boolean(member(element, "nativeMethod")))
		file = "Native Method";
	_cleanup_(freep) char *text =
		xasprintf("%s.%s(%s:%d)", json_string(member(element, "className")) ?: "",
	                  json_string(member(element, "methodName")) ?: "", file,
	                  json_object_get_int(member(element, "lineNumber")));
	add_frame(parts, text);
}

static void add_locks(struct parts *parts, json_object *infos, bool are_synchronizers)
{
	for (size_t i = 0; i < json_length(infos); i++) {
		json_object *info = json_object_array_get_idx(infos, i);
		add_hold(parts, lock_of_info(parts, info), member(info, "lockedStackDepth"),
		         are_synchronizers);
	}
}

static void read_thread_info(struct parts *parts, json_object *object)
{
	struct dump_thread *thread = &parts->thread;
	thread->model.name = keep(parts, member(object, "threadName"));
	thread->model.java_id = number_of(member(object, "threadId"));
	thread->model.daemon = json_object_get_boolean(member(object, "daemon"));
	thread->model.priority = json_object_get_int(member(object, "priority"));
	state_parse(json_string(member(object, "threadState")), thread);
	thread->has_turns = member(object, "waitedCount");
	thread->turns = number_of(member(object, "waitedCount")) + number_of(member(object, "blockedCount"));

	thread->wanted = lock_of_string(parts, member(object, "lockName"));
	if (!thread->wanted.id)
		thread->wanted = lock_of_info(parts, member(object, "lockInfo"));
	thread->owner_id = number_of(member(object, "lockOwnerId"));
	thread->owner_name = keep(parts, member(object, "lockOwnerName"));

	json_object *stack = member(object, "stackTrace");
	for (size_t i = 0; i < json_length(stack); i++)
		add_element(parts, json_object_array_get_idx(stack, i));
	add_locks(parts, member(object, "lockedMonitors"), false);
	add_locks(parts, member(object, "lockedSynchronizers"), true);
}

bool json_thread_format(json_object *object, enum dump_format *ret)
{
	*ret = member(object, "threadName") ? DUMP_MXBEAN : DUMP_TO_FILE;
	return *ret == DUMP_MXBEAN ? member(object, "threadState") != NULL
	                           : member(object, "tid") && member(object, "stack");
}

void json_thread_add(struct dump_set *set, struct dump *dump, json_object *object)
{
	struct parts parts = {set};
	if (dump->format == DUMP_MXBEAN)
		read_thread_info(&parts, object);
	else
		read_dump_to_file(&parts, object);
	dump_set_stack(set, &parts.thread.model, parts.frames.items, parts.frames.count);
	ARENA_KEEP(&set->arena, parts.thread.holds, parts.holds);
	dump_add_thread(set, dump, &parts.thread);
	free(parts.frames.items);
	free(parts.holds.items);
}
