/* Debian 13's libdw.a (elfutils 0.192) calls these, but was built without them. A tree starts with the root
 * that tsearch wants. A lock may follow, which jhang does not need: only one of its threads reads DWARF. */
#include <search.h>
#include <stddef.h>

void eu_search_tree_init(void **root)
{
	*root = NULL;
}

void *eu_tsearch(const void *key, void **root, comparison_fn_t compare)
{
	return tsearch(key, root, compare);
}

void *eu_tfind(const void *key, void **root, comparison_fn_t compare)
{
	return tfind(key, root, compare);
}

void *eu_tdelete(const void *key, void **root, comparison_fn_t compare)
{
	return tdelete(key, root, compare);
}

void eu_tdestroy(void **root, void (*free_node)(void *))
{
	tdestroy(*root, free_node);
	*root = NULL;
}

void eu_search_tree_fini(void **root, void (*free_node)(void *))
{
	eu_tdestroy(root, free_node);
}
