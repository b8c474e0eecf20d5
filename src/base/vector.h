/* Growable arrays. A zeroed vector is empty; free(vector.items) releases one. */
#pragma once

#include "base/alloc.h"

/* VECTOR(pid_t) tids; declares a variable, and VECTOR_TYPE(tid_vector, pid_t); a named struct. */
#define VECTOR_TYPE(name, type)         \
	struct name {                   \
		type *items;            \
		size_t count, capacity; \
	}
#define VECTOR(type) VECTOR_TYPE(, type)

/* Appends a value and yields a pointer to it, valid until the vector grows again. */
#define VECTOR_ADD(vector, ...)                                                                             \
	({                                                                                                  \
		typeof(vector) into_ = (vector);                                                            \
		if (into_->count >= into_->capacity || !into_->items) {                                     \
			into_->capacity = into_->count * 2 + 8;                                             \
			into_->items = xreallocarray(into_->items, into_->capacity, sizeof(*into_->items)); \
		}                                                                                           \
		into_->items[into_->count] = (__VA_ARGS__);                                                 \
		&into_->items[into_->count++];                                                              \
	})

/* Gives back the room that it has not used. */
#define VECTOR_SHRINK(vector)                                                                           \
	((vector)->count ? (void)((vector)->items = xreallocarray((vector)->items,                      \
	                                                          (vector)->capacity = (vector)->count, \
	                                                          sizeof(*(vector)->items)))            \
	                 : (void)0)

#define VECTOR_SORT(vector, compare)                                                                  \
	((vector)->count ? qsort((vector)->items, (vector)->count, sizeof(*(vector)->items), compare) \
	                 : (void)0)

/* Runs with `item` pointing at each element of anything that has .items and .count. */
#define FOREACH(item, list) \
	for (typeof(*(list).items) *item = (list).items; item && item < (list).items + (list).count; item++)

/* Removes the element that `item` points at, and keeps the rest in order. */
#define VECTOR_REMOVE(vector, item) \
	memmove(item, (item) + 1, (--(vector)->count - ((item) - (vector)->items)) * sizeof(*(item)))

/* The same for the first element with that value, if there is one. */
#define VECTOR_REMOVE_VALUE(vector, value)            \
	FOREACH (slot_, *(vector)) {                  \
		if (*slot_ == (value)) {              \
			VECTOR_REMOVE(vector, slot_); \
			break;                        \
		}                                     \
	}

/* For _cleanup_(vector_done) on any vector: its first member is the block to free. */
static inline void vector_done(void *vector)
{
	void *items;
	memcpy(&items, vector, sizeof(items));
	free(items);
}
