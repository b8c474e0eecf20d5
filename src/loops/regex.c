#include "loops/regex.h"

#include "base/hash.h"
#include "base/text.h"
#include "hotspot/heap.h"
#include "loops/in-hand.h"

#define MATCHER "java.util.regex.Matcher"
#define FRAMES_SEARCHED 8
#define PATTERN_LENGTH_MAX 200

static bool is_matching(const struct stack_frame *frame)
{
	if (!frame->java)
		return false;
	FOREACH (call, frame->java->frames)
		if (starts_with_any((*call)->function, STRINGS(MATCHER ".", "java.util.regex.Pattern$")))
			return true;
	return false;
}

/* Outer frames come first, since the inner ones may have returned since the sample. */
static uint64_t find_matcher(struct vm *vm, const struct snapshot_thread *thread)
{
	size_t searched = 0;
	for (size_t i = thread->stack.count; i-- > 0 && searched < FRAMES_SEARCHED;) {
		const struct stack_frame *frame = &thread->stack.items[i];
		if (!is_matching(frame))
			continue;
		searched++;
		_cleanup_(vector_done) struct address_vector objects = {0};
		objects_in_hand(vm, thread, frame, &objects);
		FOREACH (object, objects)
			if (object_is(vm, *object, MATCHER))
				return *object;
	}
	return 0;
}

bool regex_sign(struct wait_context *context, const struct snapshot_thread *thread, struct sign *ret)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t matcher = find_matcher(vm, thread);
	uint64_t compiled = object_reference(vm, matcher, MATCHER, "parentPattern");
	const char *pattern =
		object_text(vm, object_reference(vm, compiled, "java.util.regex.Pattern", "pattern"));
	if (!pattern)
		return false;

	int32_t from = (int32_t)object_number(vm, matcher, MATCHER, "from", 4),
		to = (int32_t)object_number(vm, matcher, MATCHER, "to", 4);
	/* A matcher that is used again has another input, or has moved the end of its last match. */
	uint64_t mark = hash_number(HASH_START, matcher);
	mark = hash_number(mark, object_reference(vm, matcher, MATCHER, "text"));
	mark = hash_number(mark, object_number(vm, matcher, MATCHER, "oldLast", 4));

	struct arena *arena = &vm->report->arena;
	*ret = (struct sign){SIGN_REGEX, mark,
	                     arena_printf(arena, "the regular expression \"%s\" on %ld characters",
	                                  text_clip(arena, pattern, PATTERN_LENGTH_MAX), (long)to - from)};
	return true;
}
