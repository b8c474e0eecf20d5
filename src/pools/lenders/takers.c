/* A method's code is read from top to bottom, with the objects that its variables and fields have now. The
 * last queue that it fetches before a call of take() is the one that it takes from. */
#include "pools/lenders/takers.h"

#include "base/text.h"
#include "hotspot/members.h"

/* A loop, its helper, and that one's getter. */
#define DEPTH_MAX 2
#define STEPS_MAX 2000000

enum step_kind {
	STEP_VARIABLE,
	STEP_FIELD,
	STEP_STATIC,
	STEP_TAKE,
	STEP_OTHER_USE, /* of a queue or some other collection */
	STEP_CALL,
};

struct step {
	enum step_kind kind;
	uint32_t variable;
	struct member member;
	uint64_t callee;
	bool callee_is_known;
};

struct outline {
	struct step *items;
	size_t count;
	bool takes;
};

struct reading {
	struct wait_context *context;
	struct address_vector *taken_from;
	uint64_t queue; /* the last that was fetched */
	size_t *steps;  /* of this look */
};

static enum step_kind kind_of_call(struct vm *vm, const struct member *member)
{
	/* A class is unknown until one of its methods has been called. */
	const char *class = class_name(vm, member->klass);
	if (class && !contains_any(class, STRINGS("Queue", "Deque", "java.util.Collection")))
		return STEP_CALL;
	if (starts_with_any(member->name, STRINGS("take", "poll", "drainTo", "removeFirst", "removeLast")))
		return STEP_TAKE;
	return starts_with(class, "java.util.") ? STEP_OTHER_USE : STEP_CALL;
}

static void make_outline(struct wait_context *context, uint64_t method, struct outline *outline)
{
	struct vm *vm = context->snapshot->vm;
	_cleanup_(bytecodes_done) struct bytecodes code = bytecodes_read(vm, method);
	_cleanup_(vector_done) VECTOR(struct step) steps = {0};
	struct bytecode bytecode;
	for (uint32_t bci = 0; bytecode_at(&code, bci, &bytecode); bci += bytecode.length) {
		if (bytecode.kind == BYTECODE_LOAD)
			VECTOR_ADD(&steps, (struct step){STEP_VARIABLE, bytecode.operand});
		if (bytecode.kind != BYTECODE_GET_FIELD && bytecode.kind != BYTECODE_GET_STATIC &&
		    bytecode.kind != BYTECODE_CALL)
			continue;
		struct step step = {.member = member_named_by(vm, method, &bytecode, &context->arena)};
		if (bytecode.kind == BYTECODE_CALL)
			step.kind = kind_of_call(vm, &step.member);
		else
			step.kind = bytecode.kind == BYTECODE_GET_FIELD ? STEP_FIELD : STEP_STATIC;
		outline->takes |= step.kind == STEP_TAKE;
		if (step.member.name && (bytecode.kind == BYTECODE_CALL || step.member.is_reference))
			VECTOR_ADD(&steps, step);
	}
	ARENA_KEEP(&context->arena, *outline, steps);
}

static struct outline *outline_of(struct wait_context *context, uint64_t method)
{
	struct outline *outline;
	if (!RECALL(context, "outlines", method, outline) && method)
		make_outline(context, method, outline);
	return outline;
}

/* The JDK's methods are followed only from their own class, as an executor's are. */
static uint64_t callee_of(struct vm *vm, struct step *step)
{
	if (!TAKE(step->callee_is_known, true) &&
	    (step->member.klass == step->member.user ||
	     !starts_with_any(class_name(vm, step->member.klass), STRINGS("java.", "jdk.", "sun."))))
		step->callee = member_method(vm, &step->member);
	return step->callee;
}

/* Most do not, and this is asked once for each method, however many threads are in it. */
static bool may_take(struct wait_context *context, uint64_t method)
{
	bool *answer;
	if (RECALL(context, "taking methods", method, answer))
		return *answer;
	struct outline *outline = outline_of(context, method);
	*answer = outline->takes;
	FOREACH (step, *outline)
		if (!*answer && step->kind == STEP_CALL)
			*answer = outline_of(context, callee_of(context->snapshot->vm, step))->takes;
	return *answer;
}

/* A callee is given the last object as its `this` or first argument, and is taken to return its own last. */
// NOLINTNEXTLINE(misc-no-recursion): DEPTH_MAX bounds it
static uint64_t follow(struct reading *reading, uint64_t method, const struct address_vector *variables,
                       int depth)
{
	struct vm *vm = reading->context->snapshot->vm;
	const struct outline *outline = outline_of(reading->context, method);
	uint64_t last = 0;
	FOREACH (step, *outline) {
		if (++*reading->steps > STEPS_MAX)
			break;
		switch (step->kind) {
		case STEP_VARIABLE:
			last = step->variable < variables->count ? variables->items[step->variable] : 0;
			break;
		case STEP_FIELD:
			last = field_object(vm, last, step->member.name);
			break;
		case STEP_STATIC:
			last = member_static_object(vm, &step->member);
			break;
		case STEP_TAKE:
		case STEP_OTHER_USE:
			if (step->kind == STEP_TAKE && reading->queue)
				VECTOR_ADD(reading->taken_from, reading->queue);
			last = reading->queue = 0;
			break;
		case STEP_CALL:
			last = depth < DEPTH_MAX ? follow(reading, callee_of(vm, step),
			                                  &(struct address_vector){&last, 1}, depth + 1)
			                         : 0;
			break;
		}
		if (last && object_is(vm, last, "java.util.AbstractQueue"))
			reading->queue = last;
	}
	return last;
}

void call_takes_from(struct wait_context *context, const struct java_call *call,
                     struct address_vector *queues)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t method = code_method(vm, call->frame->java, call->index);
	if (!may_take(context, method))
		return;
	struct reading reading = {context, queues};
	RECALL(context, "steps followed", 0, reading.steps);
	_cleanup_(vector_done) struct address_vector variables = {0};
	java_call_variables(vm, call, &variables);
	follow(&reading, method, &variables, 0);
}
