/* The cycle finder against one that follows every chain step by step. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/chains.h"
#include "base/alloc.h"
#include "random-rounds.h"

static bool returns_to_itself(const struct chain_link *nodes, size_t count, size_t start)
{
	size_t at = nodes[start].next;
	for (size_t steps = 0; steps < count && at != CHAIN_END && at != start; steps++)
		at = nodes[at].next;
	return at == start;
}

static size_t end_by_brute_force(const struct chain_link *nodes, size_t count, size_t at)
{
	/* After as many steps as there are nodes, a walk has ended or is on its cycle. */
	for (size_t steps = 0; steps < count && nodes[at].next != CHAIN_END; steps++)
		at = nodes[at].next;
	size_t lowest = at;
	for (size_t steps = 0; steps < count && nodes[at].next != CHAIN_END; steps++) {
		at = nodes[at].next;
		lowest = MIN(lowest, at);
	}
	return lowest;
}

static void check(struct chain_link *nodes, size_t count)
{
	chains_resolve(nodes, count);
	for (size_t i = 0; i < count; i++) {
		assert_int_equal(nodes[i].on_cycle, returns_to_itself(nodes, count, i));
		assert_int_equal(nodes[i].end, end_by_brute_force(nodes, count, i));
	}
}

static void every_graph_of_up_to_six_nodes(void **state)
{
	struct chain_link nodes[6] = {0};
	for (size_t count = 0; count <= ELEMENTS(nodes); count++) {
		/* The digits of `graph` in base count + 1 are its edges. */
		for (size_t graph = 0;; graph++) {
			size_t rest = graph;
			for (size_t i = 0; i < count; i++, rest /= count + 1)
				nodes[i].next = rest % (count + 1) == count ? CHAIN_END : rest % (count + 1);
			if (rest)
				break;
			check(nodes, count);
		}
	}
}

static void random_graphs(void **state)
{
	uint64_t seed = random_seed();
	unsigned short random[3] = {seed, seed >> 16, seed >> 32};
	struct chain_link nodes[120] = {0};
	for (int round = 0; round < random_rounds(2000, 200000); round++) {
		size_t count = 1 + nrand48(random) % ELEMENTS(nodes);
		/* Short edges make many small cycles, and long ones a few trees. */
		size_t reach = 1 + nrand48(random) % count;
		long percent_running = nrand48(random) % 30;
		for (size_t i = 0; i < count; i++)
			nodes[i].next = nrand48(random) % 100 < percent_running
			                        ? CHAIN_END
			                        : (i + count - reach / 2 + nrand48(random) % reach) % count;
		check(nodes, count);
	}
}

static void a_ring_and_a_chain_of_a_million_nodes(void **state)
{
	const size_t count = 1000000;
	_cleanup_(freep) struct chain_link *nodes = xcalloc(count, sizeof(*nodes));
	for (size_t i = 0; i < count; i++)
		nodes[i].next = (i + 1) % count;
	chains_resolve(nodes, count);
	assert_true(nodes[count - 1].on_cycle);
	assert_int_equal(nodes[count - 1].end, 0);

	nodes[count - 1].next = CHAIN_END;
	chains_resolve(nodes, count);
	assert_false(nodes[0].on_cycle);
	assert_int_equal(nodes[0].end, count - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_graph_of_up_to_six_nodes),
		cmocka_unit_test(random_graphs),
		cmocka_unit_test(a_ring_and_a_chain_of_a_million_nodes),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
