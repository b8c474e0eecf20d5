#include "pools/lenders/holders.h"

#include "base/log.h"
#include "hotspot/locals.h"
#include "hotspot/references.h"

#define WRAPPERS_MAX 8
#define CALLS_MAX 100000

enum claim_kind {
	CLAIM_NONE,
	CLAIM_SHARED, /* through a field of some object, which other threads may have too */
	CLAIM_OWN,    /* a variable has the lent object or a wrapper of it */
};

struct loan {
	struct lending *lending;
	enum claim_kind best;
	struct pid_vector claimants; /* with a claim of that kind */
};

struct claim {
	struct loan *loan;
	enum claim_kind kind;
};

struct search {
	struct wait_context *context;
	struct vm *vm;
	const struct lending_vector *lendings;
	VECTOR(struct loan *) loans;
	struct map loan_by_object, claim_by_object, wrapper_classes, making_calls;
	size_t calls, loans_owned;
	struct arena arena;
};

static void search_done(struct search *search)
{
	FOREACH (loan, search->loans)
		free((*loan)->claimants.items);
	free(search->loans.items);
	map_done(&search->loan_by_object);
	map_done(&search->claim_by_object);
	map_done(&search->wrapper_classes);
	map_done(&search->making_calls);
	arena_done(&search->arena);
}

static void add_server(struct lending *lending, pid_t tid)
{
	if (tid_set_add(&lending->is_server, tid))
		VECTOR_ADD(&lending->servers, tid);
}

static bool is_wrapper(struct search *search, uint64_t object)
{
	uint64_t klass = object_class(search->vm, object);
	bool *answer;
	if (!MAP_RECALL(&search->wrapper_classes, klass, answer))
		FOREACH (lending, *search->lendings)
			*answer |= contains_any(class_name(search->vm, klass), (*lending)->lender->wrappers);
	return *answer;
}

/* The loan that the object's fields lead to, directly or through wrappers. */
static struct loan *loan_behind(struct search *search, uint64_t object)
{
	_cleanup_(vector_done) struct address_vector found = {0};
	object_add_referents(search->vm, object, &found);
	for (size_t i = 0, wrappers = 0; i < found.count; i++) {
		struct loan *loan = map_get(&search->loan_by_object, found.items[i]);
		if (loan)
			return loan;
		if (wrappers < WRAPPERS_MAX && is_wrapper(search, found.items[i])) {
			wrappers++;
			object_add_referents(search->vm, found.items[i], &found);
		}
	}
	return NULL;
}

static struct claim claim_of(struct search *search, uint64_t object)
{
	struct loan *loan = map_get(&search->loan_by_object, object);
	if (loan)
		return (struct claim){loan, CLAIM_OWN};
	struct claim *claim;
	if (!MAP_RECALL(&search->claim_by_object, object, claim))
		*claim = (struct claim){loan_behind(search, object),
		                        is_wrapper(search, object) ? CLAIM_OWN : CLAIM_SHARED};
	return *claim;
}

static bool would_count(const struct claim *claim, pid_t tid)
{
	const struct loan *loan = claim->loan;
	if (!loan || claim->kind < loan->best)
		return false;
	return claim->kind > loan->best || loan->claimants.items[loan->claimants.count - 1] != tid;
}

static void add_claim(struct search *search, const struct claim *claim, pid_t tid)
{
	struct loan *loan = claim->loan;
	if (claim->kind > loan->best) {
		loan->claimants.count = 0;
		loan->best = claim->kind;
		search->loans_owned += claim->kind == CLAIM_OWN;
	}
	VECTOR_ADD(&loan->claimants, tid);
}

static bool is_making_call(struct search *search, const struct frame *call)
{
	bool *answer;
	if (!MAP_RECALL(&search->making_calls, (uintptr_t)call, answer))
		FOREACH (lending, *search->lendings) {
			const char *const *functions = (*lending)->lender->makes_in;
			*answer |= functions && contains_any(call->function, functions);
		}
	return *answer;
}

static void add_maker(struct search *search, const struct address_vector *variables, pid_t tid)
{
	FOREACH (object, *variables) {
		uint64_t outer = object_follow(search->vm, *object, "this$0");
		FOREACH (lending, *search->lendings) {
			const struct stock *stock = &(*lending)->stock;
			if (stock->part ? *object == stock->part
			                : *object == stock->pool || outer == stock->pool)
				add_server(*lending, tid);
		}
	}
}

static void search_thread(struct search *search, const struct snapshot_thread *thread, bool is_waiter)
{
	pid_t tid = thread->model.tid;
	_cleanup_(vector_done) struct address_vector variables = {0};
	for (struct java_call call = {0}; java_call_next(thread, &call);) {
		if (call.model->origin != ORIGIN_APPLICATION || ++search->calls > CALLS_MAX)
			continue;
		java_call_variables(search->vm, &call, &variables);
		if (!is_waiter && is_making_call(search, call.model))
			add_maker(search, &variables, tid);
		for (size_t i = 0; i < variables.count; i++) {
			if (!variables.items[i])
				continue;
			/* What it has given back may since have been lent to another thread. */
			struct claim claim = claim_of(search, variables.items[i]);
			if (would_count(&claim, tid) && java_frame_will_use(search->vm, call.frame->java, i))
				add_claim(search, &claim, tid);
		}
	}
}

static void list_loans(struct search *search, struct lending *lending)
{
	FOREACH (object, lending->lent) {
		if (!*object)
			continue;
		struct loan *loan = ARENA_NEW(&search->arena, struct loan);
		loan->lending = lending;
		VECTOR_ADD(&search->loans, loan);
		map_put(&search->loan_by_object, *object, loan);
	}
}

void holders_find(struct wait_context *context, const struct lending_vector *lendings,
                  const struct tid_set *waiters)
{
	const struct snapshot *snapshot = context->snapshot;
	_cleanup_(search_done) struct search search = {context, snapshot->vm, lendings};
	FOREACH (lending, *lendings)
		list_loans(&search, *lending);

	/* There may be very many waiters, so they come last, and only while a holder is missing. */
	FOREACH (thread, snapshot->threads)
		if (!tid_set_has(waiters, (*thread)->model.tid))
			search_thread(&search, *thread, false);
	FOREACH (thread, snapshot->threads)
		if (search.loans_owned < search.loans.count && tid_set_has(waiters, (*thread)->model.tid))
			search_thread(&search, *thread, true);
	if (search.calls > CALLS_MAX)
		log_debug("there are too many frames to search them all for a pool's holders");

	FOREACH (loan, search.loans)
		if ((*loan)->best == CLAIM_OWN || (*loan)->claimants.count == 1)
			FOREACH (tid, (*loan)->claimants)
				add_server((*loan)->lending, *tid);
}
