/* No pool records who has borrowed from it, so that is told from what each thread has at hand. */
#pragma once

#include "pools/lenders/lender.h"

/* A pool that threads wait for, while it is being read. */
struct lending {
	const struct lender *lender;
	struct stock stock;
	struct pool pool;
	struct address_vector lent;
	struct pid_vector waiters, servers;
	struct tid_set is_server;
};
VECTOR_TYPE(lending_vector, struct lending *);

/* Fills in their servers: the holders, and the threads that are making a new object. */
void holders_find(struct wait_context *context, const struct lending_vector *lendings,
                  const struct tid_set *waiters);
