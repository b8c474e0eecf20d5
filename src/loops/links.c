#include "loops/links.h"

#include "base/text.h"
#include "hotspot/declared-fields.h"
#include "hotspot/heap.h"
#include "model/origin.h"

#define HASH_MAP "java.util.HashMap"
#define LINKED_MAP "java.util.LinkedHashMap"
#define CONCURRENT_MAP "java.util.concurrent.ConcurrentHashMap"

// clang-format off
static const struct link jdk_links[] = {
	{HASH_MAP "$Node", {"next"}, STRINGS(HASH_MAP), "a bucket of a HashMap"},
	{HASH_MAP "$TreeNode", {"parent"},
		STRINGS(HASH_MAP "$TreeNode.root", HASH_MAP "$TreeNode.balance", HASH_MAP "$TreeNode.rotate"),
		"a tree in a HashMap"},
	{HASH_MAP "$TreeNode", {"left", "right"}, STRINGS(HASH_MAP "$TreeNode."), "a tree in a HashMap"},
	{LINKED_MAP "$Entry", {"after"},
		STRINGS(LINKED_MAP "$Linked", LINKED_MAP ".containsValue", LINKED_MAP ".forEach",
		        LINKED_MAP ".replaceAll", LINKED_MAP ".internalWriteEntries"),
		"the order of a LinkedHashMap"},
	{"java.util.WeakHashMap$Entry", {"next"}, STRINGS("java.util.WeakHashMap"), "a bucket of a WeakHashMap"},
	{"java.util.Hashtable$Entry", {"next"}, STRINGS("java.util.Hashtable"), "a bucket of a Hashtable"},
	{"java.util.TreeMap$Entry", {"parent"},
		STRINGS("java.util.TreeMap.fixAfter", "java.util.TreeMap.rotate", "java.util.TreeMap.successor",
		        "java.util.TreeMap.predecessor"),
		"a TreeMap"},
	{"java.util.TreeMap$Entry", {"left", "right"}, STRINGS("java.util.TreeMap"), "a TreeMap"},
	{CONCURRENT_MAP "$Node", {"next"}, STRINGS(CONCURRENT_MAP), "a bucket of a ConcurrentHashMap"},
};
// clang-format on

/* What one class has, kept for the length of a look. */
struct class_links {
	const struct link *links[4];
	size_t count;
	bool is_iterator;
};

static bool declares_any(struct vm *vm, uint64_t klass, const char *const *fields)
{
	for (; *fields; fields++)
		if (class_field_offset(vm, klass, *fields))
			return true;
	return false;
}

/* Libraries copy HashMap's table. They also keep entries in lists that are circular by design, and those have
 * a link back. */
static const struct link *library_link(struct wait_context *context, uint64_t klass)
{
	struct vm *vm = context->snapshot->vm;
	if (!class_implements(vm, klass, "java.util.Map$Entry"))
		return NULL;
	uint64_t entry = class_declaring(vm, klass, "next");
	const char *name = class_name(vm, entry);
	const char *nested = name ? strrchr(name, '$') : NULL;
	if (!nested || java_origin(name) != ORIGIN_APPLICATION ||
	    !declares_any(vm, entry, STRINGS("hash", "hashCode", "keyHash")) ||
	    declares_any(vm, entry, STRINGS("prev", "previous")))
		return NULL;

	const char **walkers = arena_alloc(&context->arena, 2, sizeof(*walkers));
	walkers[0] = arena_strndup(&context->arena, name, nested - name);
	struct link link = {
		name, {"next"}, walkers, arena_printf(&context->arena, "a bucket of %s", *walkers)};
	return arena_copy(&context->arena, &link, 1, sizeof(link));
}

static const struct class_links *class_links(struct wait_context *context, uint64_t object)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t klass = object_class(vm, object);
	struct class_links *known;
	if (RECALL(context, "links", klass, known) || !class_name(vm, klass))
		return known;

	for (size_t i = 0; i < ELEMENTS(jdk_links) && known->count < ELEMENTS(known->links); i++)
		if (class_ancestor(vm, klass, jdk_links[i].entry))
			known->links[known->count++] = &jdk_links[i];
	if (!known->count && (known->links[0] = library_link(context, klass)))
		known->count = 1;
	known->is_iterator = class_implements(vm, klass, "java.util.Iterator");
	return known;
}

void links_of(struct wait_context *context, uint64_t object, struct link_vector *links)
{
	const struct class_links *known = class_links(context, object);
	for (size_t i = 0; i < known->count; i++)
		VECTOR_ADD(links, known->links[i]);
}

const struct link *link_of_iterator(struct wait_context *context, uint64_t object, uint64_t *ret_entry)
{
	struct vm *vm = context->snapshot->vm;
	if (!class_links(context, object)->is_iterator)
		return NULL;
	uint64_t klass = object_class(vm, object);
	const char *field = class_declaring(vm, klass, "next") ? "next" : "entry";
	const char *iterator = class_name(vm, class_declaring(vm, klass, field));
	if (!iterator)
		return NULL;

	*ret_entry = object_reference(vm, object, iterator, field);
	const struct class_links *known = class_links(context, *ret_entry);
	for (size_t i = 0; i < known->count; i++) {
		const struct link *link = known->links[i];
		/* An iterator over a tree takes now one link and now another. */
		if (!link->fields[1] && starts_with_any(iterator, link->walkers))
			return link;
	}
	return NULL;
}
