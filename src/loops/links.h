/* The links between a map's entries that must never form a ring, and the methods that follow them. */
#pragma once

#include "locks/context.h"

#define LINK_FIELDS_MAX 2

struct link {
	const char *entry;                   /* the class that declares the fields */
	const char *fields[LINK_FIELDS_MAX]; /* a tree has two */
	const char *const *walkers;          /* what the names of the methods start with */
	const char *place;                   /* for a summary: "a bucket of a HashMap" */
};

VECTOR_TYPE(link_vector, const struct link *);

/* Appends the links that such an object has. */
void links_of(struct wait_context *context, uint64_t object, struct link_vector *links);

/* If the object iterates over a map: the link that it follows, and the entry that it will give next. */
const struct link *link_of_iterator(struct wait_context *context, uint64_t object, uint64_t *ret_entry);
