#include "loops/closed.h"

#include "base/hash.h"
#include "base/text.h"
#include "hotspot/bytecodes.h"

static void set_sign(struct vm *vm, const char *name, const char *remark, struct sign *ret)
{
	*ret = (struct sign){
		SIGN_ENDLESS_LOOP, hash_string(HASH_START, name),
		arena_printf(&vm->report->arena, "a loop in %s that has no exit%s", name, remark)};
}

static bool interpreted_sign(struct vm *vm, const struct snapshot_thread *thread, struct sign *ret)
{
	if (!interpreter_jumps_in_place(vm, &thread->registers))
		return false;
	set_sign(vm, thread->model.frames.items[0]->function, "", ret);
	return true;
}

static bool compiled_sign(struct vm *vm, const struct java_code *code, const struct closed_loop *loop,
                          struct sign *ret)
{
	const struct java_code *at_poll = loop->poll ? code_at(vm, loop->poll, false) : NULL;
	if (!at_poll || !at_poll->frames.count)
		return false;
	/* A loop that was written with no exit may be there for what it stores. One that has lost its exit
	 * is a bug. */
	bool lost_its_exit = at_poll->frames.count == 1 && code_was_meant_to_end(vm, code);
	if (loop->work == LOOP_CHANGES_ONE_VARIABLE && !lost_its_exit)
		return false;
	set_sign(vm, at_poll->frames.items[0]->function,
	         lost_its_exit ? " once compiled, as when it tests a field that is not volatile" : "", ret);
	return true;
}

/* A C compiler leaves nothing in a loop whose work nobody can see, so any work there is wanted. */
static bool native_sign(struct vm *vm, const struct native_site *site, const struct closed_loop *loop,
                        struct sign *ret)
{
	const struct frame *frame = site->frames.items[site->frames.count - 1];
	if (loop->work != LOOP_DOES_NOTHING || frame->origin != ORIGIN_APPLICATION || !frame->module)
		return false;
	set_sign(vm, frame->function ?: "native code", "", ret);
	return true;
}

bool closed_loop_sign(struct wait_context *context, const struct snapshot_thread *thread, struct sign *ret)
{
	struct vm *vm = context->snapshot->vm;
	const struct stack_frame *top = thread->stack.items;
	struct closed_loop loop;
	if (top->pc != thread->registers.value[CPU_PC])
		return false;
	if (top->java && top->java->kind == CODE_INTERPRETED)
		return interpreted_sign(vm, thread, ret);
	if (!code_is_closed_loop(vm->stable, top->pc, &loop))
		return false;
	if (!top->java)
		return native_sign(vm, top->native, &loop, ret);
	return top->java->is_method && compiled_sign(vm, top->java, &loop, ret);
}
