/* What must be known of a library that lends objects. Each has a file, and a place in resources.c. */
#pragma once

#include "base/hash.h"
#include "base/text.h"
#include "hotspot/containers.h"
#include "hotspot/fields.h"
#include "locks/context.h"
#include "model/pool.h"
#include "stack/objects.h"

/* What a thread waits for. */
struct stock {
	uint64_t pool;
	uint64_t part; /* if only the pool's share for one key or route has run out */
};

/* Names are given by a part, as in calls.h. */
struct lender {
	const char *type;
	const char *const *waits_in; /* the innermost function of a waiter, the JDK's aside */
	const char *waits_under;     /* if `waits_in` has other callers too: a function further out */
	const char *const *makes_in; /* functions that make a new object, and have the stock at hand */
	const char *const *wrappers; /* classes whose objects lead to a lent one for as long as it is lent */

	/* `pool` is 0 if the waiter's variables do not show it. */
	struct stock (*find)(struct wait_context *context, const struct snapshot_thread *waiter);
	/* Fills in the name, the figures, `is_full` and the mark, and appends the objects that borrowers were
	 * given. Returns false if a field is missing. */
	bool (*read)(struct vm *vm, const struct stock *stock, struct pool *pool,
	             struct address_vector *lent);
};

extern const struct lender hikari_lender, commons_pool_lender, tomcat_jdbc_lender, c3p0_lender;
extern const struct lender http_client_4_lender, http_client_5_lender;

/* Adds the state of one object to a pool's mark. Their order does not matter. */
static inline void pool_mark_add(struct pool *pool, uint64_t which, uint64_t state)
{
	pool->mark += hash_number(hash_number(HASH_START, which), state);
}
