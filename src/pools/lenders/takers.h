/* Whether a call is one that takes from a queue. While it handles an item, only its code shows that. */
#pragma once

#include "hotspot/fields.h"
#include "locks/context.h"
#include "stack/objects.h"

/* Appends the queues that its method takes from, by itself or through a method that it calls, as far as its
 * variables and static fields lead to them. */
void call_takes_from(struct wait_context *context, const struct java_call *call,
                     struct address_vector *queues);
