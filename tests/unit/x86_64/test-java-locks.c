/* The decoders of Java's waits, over a made-up JVM. */
#include "made-up-jvm.h"

#define AQS LOCKS "AbstractQueuedSynchronizer"

static uint64_t add_monitor_of(struct world *world, uint64_t object, uint64_t owner)
{
	uint64_t monitor = allocate(world, RECORD_SIZE);
	vm_poke(world, monitor, "ObjectMonitor::_object", object);
	vm_poke(world, monitor, "ObjectMonitor::_owner", owner);
	return monitor;
}

static uint64_t add_monitor(struct world *world, const char *class, uint64_t owner)
{
	return add_monitor_of(world, add_object(world, add_class(world, class, 0, NO_FIELDS)), owner);
}

static struct puppet *enter(struct puppet *puppet, uint64_t monitor)
{
	vm_poke(puppet->world, record_of(puppet), "JavaThread::_current_pending_monitor", monitor);
	return puppet;
}

static struct puppet *add_blocked(struct world *world, pid_t tid)
{
	return add_java_thread(world, tid, JAVA_BLOCKED);
}

static void a_monitors_owner_is_a_thread_or_a_place_on_its_stack(void **state)
{
	JVM(world);
	struct puppet *owner = add_java_thread(world, 7, JAVA_RUNNABLE), *waiter = add_blocked(world, 2);
	assert_waits(enter(waiter, add_monitor(world, "com/acme/Cart", record_of(owner))),
	             "monitor com.acme.Cart by 7");
	assert_waits(enter(waiter, add_monitor(world, "Cart", owner->sp)), "monitor Cart by 7");
	assert_waits(enter(waiter, add_monitor(world, "Cart", 0)), "monitor Cart");
	assert_waits(enter(waiter, add_monitor(world, "Cart", allocate(world, 8))), "monitor Cart");
}

static void the_winner_of_a_monitor_does_not_wait_for_itself(void **state)
{
	JVM(world);
	struct puppet *loser = add_blocked(world, 1), *winner = add_blocked(world, 2);
	uint64_t monitor = add_monitor(world, "Cart", record_of(winner));
	enter(winner, monitor);
	assert_waits(enter(loser, monitor), "monitor Cart by 2");
	assert_waits(winner, "monitor Cart");
	waits_finish(&world->snapshot);
	assert_int_equal(winner->thread.model.holds.count, 0);
}

static void an_owner_holds_its_monitor_once_while_it_waits_for_another(void **state)
{
	JVM(world);
	struct puppet *first = add_blocked(world, 1), *second = add_blocked(world, 2),
		      *owner = add_blocked(world, 3);
	uint64_t cart = add_monitor(world, "Cart", record_of(owner));
	enter(first, cart);
	enter(second, cart);
	assert_waits(enter(owner, add_monitor(world, "Stock", 0)), "monitor Stock");
	waits_finish(&world->snapshot);
	assert_int_equal(first->thread.model.holds.count, 0);
	assert_int_equal(owner->thread.model.holds.count, 1);
	assert_string_equal(owner->thread.model.holds.items[0].object, "Cart");
}

static void object_wait_is_a_join_in_thread_join_and_an_entry_once_notified(void **state)
{
	JVM(world);
	struct puppet *other = add_java_thread(world, 7, JAVA_RUNNABLE),
		      *waiter = add_java_thread(world, 2, JAVA_IN_OBJECT_WAIT);
	uint64_t monitor = add_monitor_of(world, thread_object_of(other), record_of(other));
	vm_poke(world, record_of(waiter), "JavaThread::_current_waiting_monitor", monitor);
	assert_waits(waiter, "object-wait java.lang.Thread");

	run_java(waiter, "java/lang/Thread", STRINGS("join"));
	sleep_on(waiter, "pthread_cond_wait", 0, 0);
	assert_waits(waiter, "join java.lang.Thread by 7");

	set_field(world, thread_object_of(waiter), "threadStatus", JAVA_BLOCKED);
	assert_waits(waiter, "monitor java.lang.Thread by 7");
}

static uint64_t synchronizer_class(struct world *world)
{
	uint64_t ownable =
		add_class(world, LOCKS "AbstractOwnableSynchronizer", 0, STRINGS("exclusiveOwnerThread"));
	return add_class(world, AQS, ownable, STRINGS("tail", "state"));
}

static struct puppet *park(struct world *world, pid_t tid, uint64_t blocker, uint32_t timed)
{
	struct puppet *puppet =
		sleep_on(add_java_thread(world, tid, JAVA_PARKED | timed), "pthread_cond_wait", 0, 0);
	set_field(world, thread_object_of(puppet), "parkBlocker", blocker);
	return puppet;
}

static void a_concurrent_lock_names_its_owner_or_says_that_it_ended(void **state)
{
	JVM(world);
	uint64_t lock = add_object(
		world, add_class(world, LOCKS "ReentrantLock$Sync", synchronizer_class(world), NO_FIELDS));
	struct puppet *waiter = park(world, 2, lock, 0);
	set_field(world, lock, "exclusiveOwnerThread",
	          thread_object_of(add_java_thread(world, 7, JAVA_RUNNABLE)));
	assert_waits(waiter, "java-lock " LOCKS "ReentrantLock$Sync by 7");
	assert_false(waiter->thread.wait.anyone_may_release);

	set_field(world, lock, "exclusiveOwnerThread", add_thread_object(world, JAVA_TERMINATED));
	assert_waits(waiter, "java-lock " LOCKS "ReentrantLock$Sync ended");
	/* It is newer than the list of threads. */
	set_field(world, lock, "exclusiveOwnerThread", add_thread_object(world, JAVA_RUNNABLE));
	assert_waits(waiter, "java-lock " LOCKS "ReentrantLock$Sync");
}

static void a_programs_own_lock_may_be_released_by_anyone(void **state)
{
	JVM(world);
	uint64_t lock = add_object(world, add_class(world, "Baton", synchronizer_class(world), NO_FIELDS));
	struct puppet *waiter = park(world, 2, lock, JAVA_TIMED);
	assert_waits(waiter, "park Baton timed");
	set_field(world, lock, "exclusiveOwnerThread", thread_object_of(waiter));
	assert_waits(waiter, "java-lock Baton by 2 timed");
	assert_true(waiter->thread.wait.anyone_may_release);
}

static void join_queue(struct puppet *puppet, uint64_t lock, const char *node_class)
{
	struct world *world = puppet->world;
	uint64_t base = add_class(world, AQS "$Node", 0, STRINGS("prev", "waiter"));
	uint64_t node = add_object(world, add_class(world, node_class, base, NO_FIELDS));
	set_field(world, node, "waiter", thread_object_of(puppet));
	set_field(world, node, "prev", object_reference(world->snapshot.vm, lock, AQS, "tail"));
	set_field(world, lock, "tail", node);
}

static void a_reader_behind_a_writer_can_time_out_if_the_writer_can(void **state)
{
	JVM(world);
	const char *const *fields = STRINGS("firstReader", "firstReaderHoldCount");
	uint64_t lock = add_object(world, add_class(world, LOCKS "ReentrantReadWriteLock$Sync",
	                                            synchronizer_class(world), fields));
	set_field(world, lock, "firstReader", thread_object_of(add_java_thread(world, 7, JAVA_RUNNABLE)));
	struct puppet *writer = park(world, 2, lock, 0), *reader = park(world, 3, lock, 0);
	join_queue(writer, lock, AQS "$ExclusiveNode");
	join_queue(reader, lock, AQS "$SharedNode");
	assert_int_equal(wait_of(reader)->owner, 7);
	assert_false(wait_of(reader)->timed);

	set_field(world, thread_object_of(writer), "threadStatus", JAVA_PARKED | JAVA_TIMED);
	assert_true(wait_of(reader)->timed);
	set_field(world, thread_object_of(writer), "threadStatus", JAVA_RUNNABLE);
	assert_int_equal(wait_of(reader)->owner_state, OWNER_UNKNOWN);
}

static void a_future_leads_to_its_runner_only_while_it_is_unfinished(void **state)
{
	JVM(world);
	uint64_t task = add_object(
		world, add_class(world, "java/util/concurrent/FutureTask", 0, STRINGS("state", "runner")));
	set_field(world, task, "runner", thread_object_of(add_java_thread(world, 7, JAVA_RUNNABLE)));
	struct puppet *waiter = park(world, 2, task, 0);
	assert_waits(waiter, "park java.util.concurrent.FutureTask by 7");
	set_field(world, task, "state", 2);
	assert_waits(waiter, "park java.util.concurrent.FutureTask");
}

static void a_safepoint_waits_for_the_thread_that_still_runs_java(void **state)
{
	JVM(world);
	const uint32_t gathering = 1;
	uint64_t safepoint = add_symbol(world, LIBJVM, "_ZN20SafepointSynchronize6_stateE");
	struct puppet *waiter = call(add_java_thread(world, 2, JAVA_RUNNABLE), LIBJVM,
	                             "_ZN20SafepointSynchronize5blockEP10JavaThread");
	vm_poke(world, record_of(add_java_thread(world, 7, JAVA_RUNNABLE)), "JavaThread::_thread_state",
	        VM_THREAD_IN_JAVA);
	assert_waits(waiter, "nothing");
	poke(world, safepoint, uint32_t, gathering);
	assert_waits(waiter, "safepoint by 7");

	struct puppet *vm_thread = add_java_thread(world, 3, 0);
	assert_waits(vm_thread, "nothing");
	poke(world, add_symbol(world, LIBJVM, "_ZN8VMThread10_vm_threadE"), uint64_t, record_of(vm_thread));
	map_done(&world->snapshot.vm->symbols);
	assert_waits(vm_thread, "safepoint by 7");
}

/* Thread 2 won the monitor after its own wait was read, and before thread 1's was. */
static void a_waiter_does_not_hold_the_monitor_that_it_waits_for(void **state)
{
	JVM(world);
	struct puppet *late = add_blocked(world, 1), *winner = add_blocked(world, 2),
		      *earlier = add_blocked(world, 3);
	uint64_t cart = add_monitor(world, "Cart", record_of(earlier));
	enter(winner, cart);
	assert_waits(enter(late, cart), "monitor Cart by 3");
	late->thread.wait.owner = 2;
	waits_finish(&world->snapshot);
	assert_int_equal(winner->thread.model.holds.count, 0);
	assert_int_equal(earlier->thread.model.holds.count, 1);
}

/* The thread's own count of its holds of a read lock, under the lock's thread-local variable. */
static void count_read_hold(struct puppet *reader, uint64_t variable)
{
	const uint64_t length_at = 16, elements_at = 24;
	struct world *world = reader->world;
	uint64_t counter = add_object(world, add_class(world, LOCKS "ReentrantReadWriteLock$Sync$HoldCounter",
	                                               0, STRINGS("count")));
	uint64_t reference = add_class(world, "java/lang/ref/Reference", 0, STRINGS("referent"));
	uint64_t entry = add_object(world, add_class(world, "java/lang/ThreadLocal$ThreadLocalMap$Entry",
	                                             reference, STRINGS("value")));
	uint64_t locals = add_object(
		world, add_class(world, "java/lang/ThreadLocal$ThreadLocalMap", 0, STRINGS("table")));
	uint64_t array_class = add_class(world, "[Ljava/lang/Object;", 0, NO_FIELDS),
		 table = add_object(world, array_class);
	vm_poke(world, array_class, "Klass::_layout_helper", elements_at << 16);
	poke(world, table + length_at, uint32_t, 1);
	poke(world, table + elements_at, uint64_t, entry);
	set_field(world, counter, "count", 1);
	set_field(world, entry, "referent", variable);
	set_field(world, entry, "value", counter);
	set_field(world, locals, "table", table);
	set_field(world, thread_object_of(reader), "threadLocals", locals);
}

static void a_writer_waits_for_every_reader_of_its_lock(void **state)
{
	JVM(world);
	const char *const *fields = STRINGS("firstReader", "firstReaderHoldCount", "readHolds");
	uint64_t lock = add_object(world, add_class(world, LOCKS "ReentrantReadWriteLock$Sync",
	                                            synchronizer_class(world), fields));
	uint64_t variable = allocate(world, 8);
	set_field(world, lock, "firstReader", thread_object_of(add_java_thread(world, 7, JAVA_RUNNABLE)));
	set_field(world, lock, "firstReaderHoldCount", 1);
	set_field(world, lock, "readHolds", variable);
	set_field(world, lock, "state", 2 << 16);
	count_read_hold(add_java_thread(world, 8, JAVA_RUNNABLE), variable);
	count_read_hold(add_java_thread(world, 9, JAVA_RUNNABLE), allocate(world, 8));
	struct puppet *writer = park(world, 2, lock, 0);
	join_queue(writer, lock, AQS "$ExclusiveNode");

	const struct wait *wait = wait_of(writer);
	assert_int_equal(wait->owners.count, 2);
	assert_memory_equal(wait->owners.items, ((pid_t[]){7, 8}), 2 * sizeof(pid_t));
	assert_false(wait->any_owner_will_do);
}

static void a_handshake_waits_for_the_thread_that_its_frame_names(void **state)
{
	JVM(world);
	struct puppet *asker = call(add_java_thread(world, 2, JAVA_RUNNABLE), LIBJVM,
	                            "_ZN9Handshake7executeEP16HandshakeClosure");
	struct puppet *laggard = add_java_thread(world, 7, JAVA_RUNNABLE),
		      *other = add_java_thread(world, 8, JAVA_RUNNABLE);
	vm_poke(world, record_of(laggard), "JavaThread::_thread_state", VM_THREAD_IN_JAVA);
	vm_poke(world, record_of(other), "JavaThread::_thread_state", VM_THREAD_IN_JAVA);
	assert_waits(asker, "safepoint handshake");
	poke(world, asker->sp, uint64_t, record_of(laggard));
	assert_waits(asker, "safepoint handshake by 7 inferred");
}

static void a_collection_waits_for_the_blocked_one_of_those_in_a_critical_region(void **state)
{
	JVM(world);
	struct puppet *waiter =
		call(add_java_thread(world, 2, JAVA_RUNNABLE), LIBJVM, "_ZN8GCLocker17stall_until_clearEv");
	assert_waits(waiter, "jni-critical");
	struct puppet *holders[] = {add_java_thread(world, 7, JAVA_RUNNABLE),
	                            add_java_thread(world, 8, JAVA_RUNNABLE)};
	for (size_t i = 0; i < ELEMENTS(holders); i++)
		poke(world,
		     VM_FIELD(world, record_of(holders[i]), "JavaThread::_is_method_handle_return") + 4,
		     uint32_t, 1);
	block_in(holders[1], read, 3);
	assert_waits(waiter, "jni-critical by 8");
}

static void a_class_leads_to_the_thread_that_initialises_it(void **state)
{
	JVM(world);
	struct puppet *runner = add_java_thread(world, 7, JAVA_RUNNABLE),
		      *waiter = add_java_thread(world, 2, JAVA_RUNNABLE);
	uint64_t lock = add_object(world, add_class(world, "[I", 0, NO_FIELDS));
	uint64_t mirror = add_object(world, add_class(world, "java/lang/Class", 0, STRINGS("componentType")));
	uint64_t config = add_class(world, "Config", 0, NO_FIELDS);
	uint64_t root =
		class_ancestor(world->snapshot.vm, object_class(world->snapshot.vm, thread_object_of(waiter)),
	                       "java.lang.Object");
	set_field(world, mirror, "componentType", lock);
	vm_poke(world, root, "Klass::_subklass", config);
	vm_poke(world, config, "Klass::_java_mirror", mirror);
	vm_poke(world, config, "InstanceKlass::_init_thread", record_of(runner));
	vm_poke(world, record_of(waiter), "JavaThread::_current_waiting_monitor",
	        add_monitor_of(world, lock, 0));
	assert_waits(waiter, "object-wait [I");
	vm_poke(world, config, "InstanceKlass::_init_state", BEING_INITIALISED);
	assert_waits(waiter, "class-init Config by 7");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_monitors_owner_is_a_thread_or_a_place_on_its_stack),
		cmocka_unit_test(the_winner_of_a_monitor_does_not_wait_for_itself),
		cmocka_unit_test(an_owner_holds_its_monitor_once_while_it_waits_for_another),
		cmocka_unit_test(object_wait_is_a_join_in_thread_join_and_an_entry_once_notified),
		cmocka_unit_test(a_concurrent_lock_names_its_owner_or_says_that_it_ended),
		cmocka_unit_test(a_programs_own_lock_may_be_released_by_anyone),
		cmocka_unit_test(a_reader_behind_a_writer_can_time_out_if_the_writer_can),
		cmocka_unit_test(a_future_leads_to_its_runner_only_while_it_is_unfinished),
		cmocka_unit_test(a_safepoint_waits_for_the_thread_that_still_runs_java),
		cmocka_unit_test(a_waiter_does_not_hold_the_monitor_that_it_waits_for),
		cmocka_unit_test(a_writer_waits_for_every_reader_of_its_lock),
		cmocka_unit_test(a_handshake_waits_for_the_thread_that_its_frame_names),
		cmocka_unit_test(a_collection_waits_for_the_blocked_one_of_those_in_a_critical_region),
		cmocka_unit_test(a_class_leads_to_the_thread_that_initialises_it),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
