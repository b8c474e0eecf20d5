#include "native/source-map.h"

#include <dwarf.h>

#include "base/map.h"
#include "base/utf8.h"
#include "native/symbol.h"

#define NESTING_MAX 256
#define REFERENCES_MAX 16

struct code_range {
	uint64_t start, end;
	void *die; /* as dwarf_die_addr_die takes it */
};
VECTOR_TYPE(code_ranges, struct code_range);
VECTOR_TYPE(die_vector, Dwarf_Die);

/* Nearly every function is described directly in its unit or in a namespace. To find the rest takes a walk
 * through all the types, which is most of a unit of C++. */
enum reach {
	REACH_NAMESPACES,
	REACH_EVERYWHERE,
	REACH_COUNT,
};

struct source_map {
	Dwarf *dwarf;
	struct code_ranges units; /* clang writes no .debug_aranges, which is all that libdw would search */
	struct map functions[REACH_COUNT]; /* from a unit's DIE to its code_ranges */
	struct arena arena;
};

#define FOREACH_CHILD(child, parent) \
	for (int end_ = dwarf_child(parent, child); !end_; end_ = dwarf_siblingof(child, child))

static void add_ranges(struct code_ranges *ranges, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;
	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
		/* Linkers move the code that they discard to address 0 or 1. */
		if (start > 1 && start < end)
			VECTOR_ADD(ranges, (struct code_range){start, end, die->addr});
}

static bool find_range(const struct source_map *map, const struct code_ranges *ranges, uint64_t address,
                       Dwarf_Die *ret)
{
	FOREACH (range, *ranges)
		if (address >= range->start && address < range->end)
			return dwarf_die_addr_die(map->dwarf, range->die, ret);
	return false;
}

struct source_map *source_map_new(Dwarf *dwarf)
{
	struct source_map *map = xcalloc(1, sizeof(*map));
	map->dwarf = dwarf;
	Dwarf_Die die;
	uint8_t type;
	/* Asking for the last result, the split unit, would make libdw open a .dwo file. */
	for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, NULL) == 0;)
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			add_ranges(&map->units, &die);
	return map;
}

void source_map_free(struct source_map *map)
{
	free(map->units.items);
	for (enum reach reach = 0; reach < REACH_COUNT; reach++)
		map_done(&map->functions[reach]);
	arena_done(&map->arena);
	free(map);
}

static bool is_namespace(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module;
}

static bool is_type(int tag)
{
	return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static bool is_block(int tag)
{
	return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* A lambda's code is described inside the function that defines it, outside that function's ranges. */
static bool is_entered(int tag, enum reach reach)
{
	return is_namespace(tag) ||
	       (reach == REACH_EVERYWHERE && (tag == DW_TAG_subprogram || is_type(tag) || is_block(tag)));
}

static void collect_functions(Dwarf_Die *parent, enum reach reach, unsigned depth, struct code_ranges *ranges)
{
	Dwarf_Die child;
	FOREACH_CHILD(&child, parent)
	{
		int tag = dwarf_tag(&child);
		if (tag == DW_TAG_subprogram) {
			if (dwarf_hasattr(&child, DW_AT_declaration))
				continue;
			add_ranges(ranges, &child);
		}
		if (depth < NESTING_MAX && is_entered(tag, reach))
			collect_functions(&child, reach, depth + 1, ranges);
	}
}

static const struct code_ranges *functions_of(struct source_map *map, Dwarf_Die *unit, enum reach reach)
{
	struct code_ranges *kept;
	if (!MAP_RECALL(&map->functions[reach], (uintptr_t)unit->addr, kept)) {
		_cleanup_(vector_done) struct code_ranges ranges = {0};
		collect_functions(unit, reach, 0, &ranges);
		ARENA_KEEP(&map->arena, *kept, ranges);
	}
	return kept;
}

static bool find_function(struct source_map *map, Dwarf_Die *unit, uint64_t address, Dwarf_Die *ret)
{
	for (enum reach reach = 0; reach < REACH_COUNT; reach++)
		if (find_range(map, functions_of(map, unit, reach), address, ret))
			return true;
	return false;
}

static bool enter_scope_at(Dwarf_Die *scope, uint64_t address)
{
	Dwarf_Die child;
	FOREACH_CHILD(&child, scope)
	{
		int tag = dwarf_tag(&child);
		if ((tag == DW_TAG_inlined_subroutine || is_block(tag)) && dwarf_haspc(&child, address) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

/* The function, then each call inlined into the one before. */
static void collect_calls(Dwarf_Die scope, uint64_t address, struct die_vector *calls)
{
	VECTOR_ADD(calls, scope);
	for (unsigned depth = 0; depth < NESTING_MAX && enter_scope_at(&scope, address); depth++)
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
			VECTOR_ADD(calls, scope);
}

static Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute link;
	Dwarf_Die target;
	for (unsigned i = 0; i < REFERENCES_MAX; i++) {
		if ((!dwarf_attr(&die, DW_AT_abstract_origin, &link) &&
		     !dwarf_attr(&die, DW_AT_specification, &link)) ||
		    !dwarf_formref_die(&link, &target))
			break;
		die = target;
	}
	return die;
}

/* DIEs lie in the order of a walk, so the last child that starts before a DIE contains it. */
static bool enter_scope_around(Dwarf_Die *scope, const Dwarf_Die *inner)
{
	Dwarf_Die child, parent = *scope;
	FOREACH_CHILD(&child, &parent)
	{
		if (child.addr == inner->addr)
			return false;
		if (child.addr > inner->addr)
			break;
		*scope = child;
	}
	return scope->addr != parent.addr;
}

static const char *scope_name(Dwarf_Die *scope)
{
	const char *name = dwarf_diename(scope);
	if (name)
		return name;
	return dwarf_tag(scope) == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed}";
}

/* For functions with internal linkage, to which GCC gives no mangled name. */
static const char *qualified_name(Dwarf_Die *function, struct arena *arena)
{
	const char *name = dwarf_diename(function), *prefix = "";
	Dwarf_Die declaration = declaration_of(*function), scope;
	if (!name || !dwarf_diecu(&declaration, &scope, NULL, NULL))
		return utf8_repair_string(arena, name);
	for (unsigned depth = 0; depth < NESTING_MAX && enter_scope_around(&scope, &declaration); depth++)
		if (!is_block(dwarf_tag(&scope)))
			prefix = arena_printf(arena, "%.2048s%.1024s::", prefix, scope_name(&scope));
	return demangle(arena, arena_printf(arena, "%s%s", prefix, name));
}

static const char *function_name(Dwarf_Die *function, struct arena *arena)
{
	Dwarf_Attribute attribute;
	const char *mangled = dwarf_formstring(
		dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute)
			?: dwarf_attr_integrate(function, DW_AT_MIPS_linkage_name, &attribute));
	return mangled ? demangle(arena, mangled) : qualified_name(function, arena);
}

static struct source_place call_site(Dwarf_Die *unit, Dwarf_Die *call)
{
	struct source_place place = {0};
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word number;
	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &number) == 0 &&
	    dwarf_getsrcfiles(unit, &files, NULL) == 0)
		place.path = dwarf_filesrc(files, number, NULL, NULL);
	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &number) == 0 &&
	    number <= INT32_MAX)
		place.line = (int)number;
	return place;
}

void source_map_lookup(struct source_map *map, uint64_t address, struct arena *arena,
                       struct source_places *places)
{
	Dwarf_Die unit, function;
	if (!find_range(map, &map->units, address, &unit))
		return;
	struct source_place place = {0};
	Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
	if (line && dwarf_lineno(line, &place.line) == 0)
		place.path = dwarf_linesrc(line, NULL, NULL);

	if (!find_function(map, &unit, address, &function)) {
		VECTOR_ADD(places, place);
		return;
	}
	_cleanup_(vector_done) struct die_vector calls = {0};
	collect_calls(function, address, &calls);
	for (size_t i = calls.count; i-- > 0;) {
		place.function = function_name(&calls.items[i], arena);
		VECTOR_ADD(places, place);
		place = call_site(&unit, &calls.items[i]);
	}
}
