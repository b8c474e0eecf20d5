/* The walk through stacks in made-up memory, and what is read from them. */
#include <signal.h>
#include <sys/ucontext.h>

#include "made-up-jvm.h"
#include "stack/crash.h"
#include "stack/place.h"
#include "stack/query.h"

/* Its frames, innermost first, and then any note. */
static const char *walked(struct puppet *puppet)
{
	struct arena *arena = &puppet->world->report->arena;
	const struct thread *thread = &puppet->thread.model;
	bool whole = walk(puppet);
	assert_int_equal(whole, !thread->stack_note);
	const char *text = "";
	FOREACH (frame, thread->frames)
		text = arena_printf(arena, "%s%s%s", text, *text ? " < " : "", FRAME_LABEL(*frame));
	return whole ? text : arena_printf(arena, "%s (%s)", text, thread->stack_note);
}
#define assert_stack(puppet, wanted) assert_string_equal(walked(puppet), wanted)

static void unwind_tables_lead_through_every_library(void **state)
{
	WORLD(world);
	struct puppet *thread = call(call(add_thread(world, 1), ENGINE, "_ZN6Engine5flushEv"), LIBC, "write");
	assert_stack(thread, "write < Engine::flush() < start_thread");
	assert_int_equal(thread->thread.model.role, ROLE_NATIVE);
	assert_int_equal(thread->thread.model.frames.items[1]->origin, ORIGIN_APPLICATION);
}

static void equal_stacks_are_shared_and_each_keeps_its_addresses(void **state)
{
	WORLD(world);
	struct puppet *first = call(call(add_thread(world, 1), ENGINE, "flush"), LIBC, "write");
	struct puppet *twin = add_thread(world, 2);
	size_t size = first->stack_start + STACK_SIZE - first->sp;
	uint8_t bytes[STACK_SIZE];
	assert_int_equal(memory_read(world->target.memory, first->sp, bytes, size), 0);
	twin->sp = twin->stack_start + STACK_SIZE - size;
	twin->pc = first->pc;
	poke_bytes(world, twin->sp, bytes, size);

	assert_stack(first, "write < flush < start_thread");
	assert_stack(twin, "write < flush < start_thread");
	assert_ptr_equal(first->thread.stack.items, twin->thread.stack.items);
	assert_int_equal(stack_frame_base(&first->thread, first->thread.stack.items), first->sp);
	assert_int_equal(stack_frame_base(&twin->thread, twin->thread.stack.items), twin->sp);

	assert_stack(call(first, ENGINE, "log"), "log < write < flush < start_thread");
	assert_int_equal(twin->thread.stack.count, 3);
	assert_string_equal(stack_frame_symbol(twin->thread.stack.items), "write");
}

static void a_return_address_in_no_code_ends_the_walk_with_a_note(void **state)
{
	WORLD(world);
	struct puppet *thread = call(call(add_thread(world, 1), ENGINE, "flush"), LIBC, "write");
	poke(world, thread->sp + FRAME_SIZE, uint64_t, thread->sp);
	assert_stack(thread, "write (the stack is damaged: native frames are missing)");
}

static void code_without_a_table_is_left_by_the_call_that_led_to_it(void **state)
{
	WORLD(world);
	struct puppet *other = call(call(add_thread(world, 2), ENGINE, "earlier"), ENGINE, "returned");
	struct puppet *thread = call(add_thread(world, 1), ENGINE, "flush");
	call_address(thread, add_function(world, ENGINE, "assembly", TABLE_NONE));
	/* The return address of a call that is long over. */
	poke(world, thread->sp + 8, uint64_t, memory_u64(world->target.memory, other->sp + FRAME_SIZE));
	assert_stack(thread, "assembly < flush < start_thread");
}

static void and_no_caller_is_guessed_where_there_is_no_such_call(void **state)
{
	WORLD(world);
	struct puppet *thread = call(call(add_thread(world, 1), ENGINE, "flush"), ENGINE, "other");
	thread->pc = add_function(world, ENGINE, "assembly", TABLE_NONE);
	assert_stack(thread, "assembly (some code has no unwind table: native frames are missing)");
}

static void a_frame_pointer_that_proc_does_not_give_is_recovered(void **state)
{
	WORLD(world);
	struct puppet *thread = call(add_thread(world, 1), ENGINE, "flush");
	call_address(thread, add_function(world, ENGINE, "uses_alloca", TABLE_FRAME_POINTER));
	thread->sp -= 512;
	assert_stack(call(thread, LIBC, "write"), "write < uses_alloca < flush < start_thread");
}

static void a_walk_goes_from_native_code_through_java_and_out_again(void **state)
{
	JVM(world);
	struct puppet *thread = add_java_thread(world, 1, JAVA_RUNNABLE);
	run_java(thread, "com/acme/Engine", STRINGS("run", "query"));
	block_in(call(call(thread, ENGINE, "Java_query"), LIBC, "read"), read, 3);
	assert_stack(
		thread,
		"read < Java_query < com.acme.Engine.query < com.acme.Engine.run < call_helper < start_thread");
	assert_int_equal(thread->thread.model.role, ROLE_JAVA);
	assert_string_equal(thread->thread.model.java_state, "RUNNABLE");
	assert_true(stack_in_foreign_call(&thread->thread));
	assert_false(stack_is_exiting(&thread->thread));
}

static void the_anchor_bridges_native_frames_that_are_lost(void **state)
{
	JVM(world);
	struct puppet *thread = add_java_thread(world, 1, JAVA_RUNNABLE);
	run_java(thread, "Main", STRINGS("query"));
	block_in(call(call(thread, ENGINE, "Java_query"), LIBC, "read"), read, 3);
	poke(world, thread->sp + FRAME_SIZE, uint64_t, 1);
	assert_stack(
		thread,
		"read < Main.query < call_helper < start_thread (the stack is damaged: native frames are missing)");
}

/* It gets there as musl's start of a thread does, by a call through a pointer that has no table. */
static struct puppet *run_from_clone(struct puppet *thread)
{
	static const char call_rax_and_trap[] = "\xff\xd0\x0f\x0b";
	uint64_t site = add_function(thread->world, LIBC, "clone", TABLE_NONE) + 16;
	poke_bytes(thread->world, site, call_rax_and_trap, sizeof(call_rax_and_trap));
	push(thread, site + 2);
	thread->sp -= FRAME_SIZE;
	thread->pc = function(thread->world, ENGINE, "work") + 16;
	return thread;
}

static void a_stack_is_whole_at_the_start_of_its_thread(void **state)
{
	WORLD(world);
	assert_stack(run_from_clone(add_thread(world, 1)), "work < clone");
}

static void but_no_thread_starts_inside_a_call_from_java(void **state)
{
	JVM(world);
	struct puppet *thread = add_java_thread(world, 1, JAVA_RUNNABLE);
	run_java(thread, "Main", STRINGS("query"));
	block_in(run_from_clone(call(thread, ENGINE, "Java_query")), read, 3);
	assert_stack(thread, "work < clone < Main.query < call_helper < start_thread "
	                     "(some code has no unwind table: native frames are missing)");
}

static void a_wait_inside_the_jvm_is_no_foreign_call(void **state)
{
	JVM(world);
	struct puppet *thread = add_java_thread(world, 1, JAVA_RUNNABLE);
	run_java(thread, "java/lang/Shutdown", STRINGS("exit"));
	walk(sleep_on(call(thread, LIBJVM, "Unsafe_Park"), "pthread_cond_wait", 0, 0));
	assert_false(stack_in_foreign_call(&thread->thread));
	assert_true(stack_is_exiting(&thread->thread));
}

static void a_place_leaves_out_the_c_library_and_the_position_in_a_function(void **state)
{
	WORLD(world);
	struct puppet *thread = call(call(add_thread(world, 1), ENGINE, "serve"), ENGINE, "poll_queue");
	walk(thread);
	uint64_t place = stack_place(&thread->thread, 0);
	thread->pc += 8;
	walk(call(thread, LIBC, "clock_gettime"));
	assert_int_equal(stack_place(&thread->thread, 0), place);

	walk(call(thread, ENGINE, "callback"));
	assert_int_not_equal(stack_place(&thread->thread, 0), place);
	assert_int_equal(stack_place(&thread->thread, 99), 0);
}

/* The kernel runs `handler` for a signal that strikes where the thread is. A fault has an address. */
static void raise_signal(struct puppet *thread, int number, uint64_t fault_address)
{
	const greg_t page_fault = 14, resume_flag = 1 << 16;
	static const char trampoline[] = "\x48\xc7\xc0\x0f\0\0\0\x0f\x05";
	struct {
		uint64_t head[5];
		mcontext_t context;
		uint64_t mask;
		siginfo_t info;
	} frame = {.context.gregs = {[REG_RIP] = (greg_t)thread->pc, [REG_RSP] = (greg_t)thread->sp},
	           .info.si_signo = number};
	if (fault_address) {
		frame.context.gregs[REG_TRAPNO] = page_fault;
		frame.context.gregs[REG_EFL] = resume_flag;
		frame.context.gregs[REG_CR2] = (greg_t)fault_address;
		frame.info.si_code = SEGV_MAPERR;
		frame.info.si_addr = (void *)(uintptr_t)fault_address;
	}
	uint64_t restorer = add_symbol(thread->world, LIBC, "__restore_rt");
	poke_bytes(thread->world, restorer, trampoline, sizeof(trampoline));
	thread->sp -= CPU_RED_ZONE + sizeof(frame);
	poke_bytes(thread->world, thread->sp, &frame, sizeof(frame));
	push(thread, restorer);
	thread->sp -= FRAME_SIZE;
	thread->pc = function(thread->world, ENGINE, "handler") + 16;
}

static void a_fault_whose_handler_has_not_returned_is_a_crash_that_may_yet_end(void **state)
{
	WORLD(world);
	struct puppet *thread = call(add_thread(world, 1), ENGINE, "decode");
	raise_signal(thread, SIGSEGV, 0x18);
	assert_stack(thread, "handler < __restore_rt < decode < start_thread");

	struct crash_signs signs = crash_signs(&world->snapshot, &thread->thread);
	assert_true(signs.mark);
	assert_true(signs.may_return);
	const struct crash *crash = crash_read(&world->snapshot, &thread->thread);
	assert_string_equal(crash->signal, "SIGSEGV");
	assert_string_equal(crash->code, "SEGV_MAPERR");
	assert_int_equal(crash->fault_address, 0x18);
	assert_string_equal(crash->frame->function, "decode");
}

static void a_profilers_signal_is_no_crash(void **state)
{
	WORLD(world);
	struct puppet *thread = call(add_thread(world, 1), ENGINE, "decode");
	raise_signal(thread, SIGPROF, 0);
	assert_stack(thread, "handler < __restore_rt < decode < start_thread");
	assert_null(crash_read(&world->snapshot, &thread->thread));
}

/* Replaces the siginfo of the signal that was just raised. */
static void leave_as_siginfo(struct puppet *thread, siginfo_t info)
{
	const size_t before_info = 5 * sizeof(uint64_t) + sizeof(mcontext_t) + sizeof(uint64_t);
	poke_bytes(thread->world, thread->sp + FRAME_SIZE + sizeof(uint64_t) + before_info, &info,
	           sizeof(info));
}

static bool has_crashed(int number, uint64_t fault_address, siginfo_t info)
{
	WORLD(world);
	struct puppet *thread = call(add_thread(world, 1), ENGINE, "decode");
	raise_signal(thread, number, fault_address);
	leave_as_siginfo(thread, info);
	assert_stack(thread, "handler < __restore_rt < decode < start_thread");
	return crash_read(&world->snapshot, &thread->thread);
}

static void old_stack_contents_do_not_pass_for_a_siginfo(void **state)
{
	siginfo_t sent = {.si_signo = SIGFPE, .si_code = SI_USER, .si_pid = 1}, littered = sent;
	((uint8_t *)(&littered + 1))[-1] = 1;
	assert_true(has_crashed(SIGFPE, 0, sent));
	assert_false(has_crashed(SIGUSR1, 0, littered));
	assert_false(has_crashed(SIGUSR1, 0, (siginfo_t){.si_signo = SIGFPE}));

	const int half_a_pointer = -0x12345678;
	assert_false(has_crashed(SIGPROF, 0x18, (siginfo_t){.si_signo = SIGPROF, .si_code = SI_TIMER}));
	assert_true(has_crashed(SIGSEGV, 0x18, (siginfo_t){.si_signo = SIGXCPU, .si_code = half_a_pointer}));
}

static void the_jvms_error_report_has_the_reason_of_its_caller(void **state)
{
	JVM(world);
	struct puppet *thread = call(add_thread(world, 1), LIBJVM, "_Z25report_java_out_of_memoryPKc");
	walk(call(thread, LIBJVM, "_ZN7VMError14report_and_dieEv"));
	struct crash_signs signs = crash_signs(&world->snapshot, &thread->thread);
	assert_true(signs.mark);
	assert_false(signs.may_return);
	assert_string_equal(crash_read(&world->snapshot, &thread->thread)->reason, "OutOfMemory encountered");
}

static void a_table_that_names_no_real_register_is_passed_over(void **state)
{
	WORLD(world);
	struct puppet *thread = call(add_thread(world, 1), ENGINE, "flush");
	call_address(thread, add_function(world, ENGINE, "damaged", TABLE_DAMAGED));
	assert_stack(thread, "damaged < flush < start_thread");
}

static void what_is_mapped_between_a_librarys_segments_is_no_part_of_it(void **state)
{
	WORLD(world);
	struct module *loader = library(world, "/lib64/ld-2.17.so");
	uint64_t gap = loader->start + LIBRARY_SIZE / 2;
	loader->constants_end = loader->end;
	world->target.maps.mappings.items[0].end = gap;
	VECTOR_ADD(&world->target.maps.mappings, (struct mapping){gap, loader->end});
	assert_null(modules_find(&world->snapshot.modules, gap));
	loader->constants_end = gap;
	assert_ptr_equal(modules_find(&world->snapshot.modules, gap), loader);
}

static void a_librarys_variables_are_found_past_a_crowded_gap(void **state)
{
	WORLD(world);
	const size_t size = 256;
	struct module *loader = library(world, "/lib64/ld-2.28.so");
	uint64_t at = world->target.maps.mappings.items[0].end = loader->start + size;
	for (int i = 0; i < 200; i++, at += size)
		VECTOR_ADD(&world->target.maps.mappings, (struct mapping){at, at + size, .path = "/locale"});
	VECTOR_ADD(&world->target.maps.mappings,
	           (struct mapping){at, loader->end, size, .path = loader->path});
	assert_ptr_equal(modules_find(&world->snapshot.modules, at), loader);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_librarys_variables_are_found_past_a_crowded_gap),
		cmocka_unit_test(what_is_mapped_between_a_librarys_segments_is_no_part_of_it),
		cmocka_unit_test(unwind_tables_lead_through_every_library),
		cmocka_unit_test(equal_stacks_are_shared_and_each_keeps_its_addresses),
		cmocka_unit_test(a_return_address_in_no_code_ends_the_walk_with_a_note),
		cmocka_unit_test(code_without_a_table_is_left_by_the_call_that_led_to_it),
		cmocka_unit_test(and_no_caller_is_guessed_where_there_is_no_such_call),
		cmocka_unit_test(a_frame_pointer_that_proc_does_not_give_is_recovered),
		cmocka_unit_test(a_walk_goes_from_native_code_through_java_and_out_again),
		cmocka_unit_test(the_anchor_bridges_native_frames_that_are_lost),
		cmocka_unit_test(a_stack_is_whole_at_the_start_of_its_thread),
		cmocka_unit_test(but_no_thread_starts_inside_a_call_from_java),
		cmocka_unit_test(a_wait_inside_the_jvm_is_no_foreign_call),
		cmocka_unit_test(a_place_leaves_out_the_c_library_and_the_position_in_a_function),
		cmocka_unit_test(a_fault_whose_handler_has_not_returned_is_a_crash_that_may_yet_end),
		cmocka_unit_test(a_profilers_signal_is_no_crash),
		cmocka_unit_test(old_stack_contents_do_not_pass_for_a_siginfo),
		cmocka_unit_test(the_jvms_error_report_has_the_reason_of_its_caller),
		cmocka_unit_test(a_table_that_names_no_real_register_is_passed_over),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
