/* What the JDK's arrays, maps, sets and queues hold. Each walk is bounded, and a failed one finds less. */
#pragma once

#include "hotspot/heap.h"

#define CONCURRENT "java.util.concurrent."

/* No walk makes a list longer than about this. */
#define ELEMENTS_MAX (256 * KIB)

struct container_entry {
	uint64_t key, value;
	uint32_t hash; /* of the key: unlike its address, it survives a collection */
};
VECTOR_TYPE(container_entries, struct container_entry);

/* Appends those of a HashMap, a ConcurrentHashMap or a HashSet. Returns false if it is none of these. */
bool container_add_entries(struct vm *vm, uint64_t map, struct container_entries *entries);

/* Appends the elements that are not null. */
void container_add_array(struct vm *vm, uint64_t array, struct address_vector *elements);
/* The same for `count` of them, from `first` on and around the end. */
void array_list_ring(struct vm *vm, uint64_t array, size_t first, size_t count, struct address_vector *items);
/* Those of an ArrayBlockingQueue or a LinkedBlockingQueue. Returns false if it is neither. */
bool container_add_queued(struct vm *vm, uint64_t queue, struct address_vector *elements);

/* Of one of those queues, a LinkedBlockingDeque, a LinkedList, a HashMap or a HashSet; -1 for others. */
int64_t container_size(struct vm *vm, uint64_t container);
