/* The rule that a stall suggests must match in the next run. */
#include "report-fixture.h"

#include "analysis/fingerprint.h"
#include "base/hash.h"
#include "made-up-process.h"

#define LOCK 0x1000

/* The owner of a lock that another thread waits for. It is in `inner`, called from com.acme.Shop.sell. */
static struct actor *add_stall(struct play *play, const char *name, struct frame inner)
{
	struct actor *owner = add_waiter(play, name, WAIT_IO, 0, NULL);
	owner->thread.frames.count = 0;
	inner.kind = inner.module ? FRAME_NATIVE : FRAME_JAVA;
	*add_caller(play, owner, inner.module, inner.function) = inner;
	add_caller(play, owner, NULL, "com.acme.Shop.sell");
	add_waiter(play, "waiter", WAIT_MUTEX, LOCK, owner);
	return owner;
}

static const char *rule_of(struct play *play)
{
	assert_int_equal(run_window(play), 1);
	return play->report->findings.items[0].ignore_rule;
}

static struct frame in_library(const char *path)
{
	return (struct frame){.module = path, .offset = 0x1234567, .has_offset = true};
}

static void a_rule_passes_over_generated_frames(void **state)
{
	static const char *const generated[] = {
		"M$$Lambda$1/0x00007f3a44000a08.call",
		"M$$Lambda/0x00007f3a44000a08.call",
		"M$$Lambda$1/791452441.call",
		"com.acme.Hidden/0x0000000801001000.run",
		"com.sun.proxy.$Proxy12.find",
		"com.acme.Shop$$EnhancerBySpringCGLIB$$5c1f0a3e.sell",
		"com.acme.Shop$$FastClassByGuice$$1843921.invoke",
		"com.acme.Shop$ByteBuddy$h3Kq9ZxA.sell",
		"com.acme.Order$HibernateProxy$Zk81bQwe.total",
		"com.acme.Order_$$_jvst3a1_0.total",
		"com.acme.Shop.sell$original$Pq71mNbv",
		"GeneratedMethodAccessor17.invoke",
	};
	for (size_t i = 0; i < ELEMENTS(generated); i++) {
		PLAY(play);
		add_stall(&play, "owner", (struct frame){.function = generated[i]});
		assert_string_equal(rule_of(&play), "IgnoreFrame=com.acme.Shop.sell");
	}
}

static void a_rule_passes_over_a_library_of_locks(void **state)
{
	static const char *const libraries[] = {"/usr/lib/libabsl_synchronization.so.20220623",
	                                        "/usr/lib/libgomp.so.1"};
	for (size_t i = 0; i < ELEMENTS(libraries); i++) {
		PLAY(play);
		add_stall(&play, "owner", in_library(libraries[i]));
		assert_string_equal(rule_of(&play), "IgnoreFrame=com.acme.Shop.sell");
	}
}

static void a_rule_keeps_what_a_programmer_named(void **state)
{
	static const char *const written[] = {"com.acme.Pool$ProxyFactory.make",
	                                      "com.acme.Shop.lambda$sell$0",
	                                      "com.acme.Migration20240101.run"};
	for (size_t i = 0; i < ELEMENTS(written); i++) {
		PLAY(play);
		add_stall(&play, "owner", (struct frame){.function = written[i]});
		assert_string_equal(rule_of(&play) + strlen("IgnoreFrame="), written[i]);
	}
}

static void a_rule_matches_a_library_under_its_next_name(void **state)
{
	static const char *const cases[][3] = {
		{"/tmp/jna-3506402/jna8412093375512093411.tmp", "/tmp/jna77120933755120934.tmp", "jna*.tmp"},
		{"/tmp/libnetty_tcnative_linux_x86_641893302215.so",
	         "/tmp/libnetty_tcnative_linux_x86_6477.so", "libnetty_tcnative_linux_x86_*.so"},
		{"/tmp/snappy-1.1.10-0b7e1c52-abcd-4f1e-9d3a-5c2e8f6a7b10-libsnappyjava.so",
	         "/tmp/snappy-1.1.10-f3c9d2e1-1a2b-4c3d-8e4f-0a1b2c3d4e5f-libsnappyjava.so",
	         "snappy-1.1.10-*-libsnappyjava.so"},
		{"/app/libfacade-2.17.so.1", "/opt/libfacade-2.17.so.1", "libfacade-2.17.so.1"},
	};
	for (size_t i = 0; i < ELEMENTS(cases); i++) {
		PLAY(first);
		PLAY(again);
		add_stall(&first, "owner", in_library(cases[i][0]));
		add_stall(&again, "owner", in_library(cases[i][1]));
		const char *pattern = starts_with(rule_of(&first), "IgnoreFrame=");
		assert_string_equal(pattern, arena_printf(&first.report->arena, "%s+0x1234567", cases[i][2]));
		VECTOR_ADD(&again.rules, (struct rule){RULE_IGNORE_FRAME, pattern});
		assert_verdict(&again, "");
	}
}

static const char *rule_for_name(struct play *play, const char *name)
{
	struct actor *owner = add_stall(play, name, (struct frame){.function = "com.acme.Shop.count"});
	owner->now.waits = false;
	burn_cpu(owner);
	return rule_of(play);
}

static void a_rule_has_wildcards_for_chance_in_a_threads_name(void **state)
{
	static const char *const cases[][2] = {
		{"Connector@1b6d35fe-acceptor-0", "IgnoreThread=Connector@*-acceptor-*"},
		{"session 0x7f3a4cde", "IgnoreThread=session *"},
		{"app-0b7e1c52-abcd-4f1e-9d3a-5c2e8f6a7b10-StreamThread-1",
	         "IgnoreThread=app-*-StreamThread-*"},
		{"qtp1893302215-17", "IgnoreThread=qtp*-*"},
		{"facade-db2", "IgnoreThread=facade-db*"},
	};
	for (size_t i = 0; i < ELEMENTS(cases); i++) {
		PLAY(play);
		assert_string_equal(rule_for_name(&play, cases[i][0]), cases[i][1]);
	}
}

static void no_rule_silences_every_thread(void **state)
{
	PLAY(play);
	assert_null(rule_for_name(&play, "17"));
}

/* Fingerprints are kept in journals and bug trackers, so they hash a frame that a rule passes over. */
static void a_fingerprint_keeps_its_frames(void **state)
{
	const char *proxy = "com.acme.Order$HibernateProxy.total";
	PLAY(play);
	const struct actor *owner = add_stall(&play, "owner", (struct frame){.function = proxy});
	assert_int_equal(fingerprint_stack(&owner->thread, 0),
	                 hash_string(hash_string(HASH_START, proxy), "com.acme.Shop.sell"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_rule_passes_over_generated_frames),
		cmocka_unit_test(a_rule_passes_over_a_library_of_locks),
		cmocka_unit_test(a_rule_keeps_what_a_programmer_named),
		cmocka_unit_test(a_rule_matches_a_library_under_its_next_name),
		cmocka_unit_test(a_rule_has_wildcards_for_chance_in_a_threads_name),
		cmocka_unit_test(no_rule_silences_every_thread),
		cmocka_unit_test(a_fingerprint_keeps_its_frames),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
