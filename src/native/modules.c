#include "native/modules.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/origin.h"
#include "native/file-search.h"
#include "native/image.h"

/* An older loader has 2 MiB unmapped before its variables, which other mappings come to fill. */
#define MAPPINGS_IN_GAP 512

void modules_done(struct modules *modules)
{
	FOREACH (module, modules->all) {
		binary_freep(&(*module)->binary);
		free((*module)->exports.items);
	}
	free(modules->all.items);
	map_done(&modules->by_start);
	arena_done(&modules->arena);
}

bool modules_refresh(struct modules *modules)
{
	uint64_t layout = HASH_START;
	FOREACH (mapping, modules->target->maps.mappings)
		if (mapping->executable && mapping->path)
			layout = hash_number(hash_number(layout, mapping->start), mapping->inode);
	bool changed = TAKE(modules->layout, layout) != layout;
	if (changed)
		map_done(&modules->by_start);
	return changed;
}

static int read_headers(struct modules *modules, struct module *module)
{
	struct target *target = modules->target;
	struct arena *kept = &modules->report->arena;
	int r = image_read_headers(&target->stable.memory, &target->maps, kept, module);
	if (r != -ENODATA)
		return r;

	struct binary_request request = module_request(modules, module);
	request.object = NULL; /* which would compare the headers that are yet to be read */
	_cleanup_(closep) int fd = binary_find_file(&request);
	r = image_read_headers_from_file(&target->stable.memory, fd, kept, module);
	if (r == -ENODATA)
		report_warn_partial(modules->report,
		                    "the program headers of %s are only in its file, and that was not found, "
		                    "so stacks end there. Give --sysroot or --debug-dir",
		                    module->path);
	return r;
}

static struct module *module_at(struct modules *modules, const struct mapping *mapping)
{
	struct module *module = map_get(&modules->by_start, mapping->start);
	if (module)
		return module;

	struct arena *kept = &modules->report->arena;
	module = ARENA_NEW(&modules->arena, struct module);
	module->start = mapping->start;
	module->first_mapping = *mapping;
	module->first_mapping.path = arena_strdup(&modules->arena, mapping->path);
	module->path = utf8_repair_string(kept, mapping->path);
	module->origin = module_origin(module->path);
	module->is_libc = module_is_libc(module->path);
	/* What is no ELF object is remembered too, as a module that holds nothing. */
	if (read_headers(modules, module) < 0)
		module->end = module->start;
	map_put(&modules->by_start, mapping->start, module);
	VECTOR_ADD(&modules->all, module);
	return module;
}

/* Reading a device's mapping can act on the device, and no library is mapped shared. */
static bool may_hold_header(const struct mapping *mapping)
{
	return mapping->path && mapping->file_offset == 0 && mapping->readable && !mapping->shared &&
	       (mapping->path[0] != '[' || streq(mapping->path, "[vdso]"));
}

/* Tries the headers of that file in the mappings from `first` to the address's own. lld maps the first page
 * of a small file several times; the first is the header. */
static struct module *find_from(struct modules *modules, const struct mapping *first,
                                const struct mapping *own, const char *path, uint64_t address)
{
	for (; first <= own; first++) {
		if (!may_hold_header(first) || !streq(first->path, path))
			continue;
		struct module *module = module_at(modules, first);
		bool fills_gap = !own->path && !own->executable && address < module->constants_end;
		if (address < module->end && !fills_gap)
			return module;
	}
	return NULL;
}

struct module *modules_find(struct modules *modules, uint64_t address)
{
	const struct maps *maps = &modules->target->maps;
	const struct mapping *mapping = maps_find(maps, address);
	if (!mapping)
		return NULL;

	/* Variables without a value in the file lie in an anonymous mapping after the file's own. */
	size_t index = mapping - maps->mappings.items;
	const char *path = mapping->path;
	if (!path && index > 0)
		path = mapping[-1].path;
	if (!path)
		return NULL;
	return find_from(modules, mapping - MIN(index, MAPPINGS_PER_MODULE), mapping, path, address)
	               ?: find_from(modules, mapping - MIN(index, MAPPINGS_PER_MODULE + MAPPINGS_IN_GAP),
	                            mapping, path, address);
}

struct module *modules_find_named(struct modules *modules, const char *name)
{
	/* A program may also map a library as plain data, so go by its code. */
	FOREACH (mapping, modules->target->maps.mappings)
		if (mapping->executable && streq(path_basename(mapping->path), name))
			return modules_find(modules, mapping->start);
	return NULL;
}

struct binary_request module_request(const struct modules *modules, const struct module *module)
{
	return (struct binary_request){
		.path = module->first_mapping.path,
		.build_id = module->build_id,
		.options = modules->options,
		.view = modules->target->view,
		.report = modules->report,
		.object = image_object_to_file,
		.context = module,
	};
}

/* The very file that is mapped, even if it was deleted. It takes CAP_CHECKPOINT_RESTORE. */
static int open_mapped_file(const struct target *target, const struct mapping *mapping,
                            const struct binary_request *request)
{
	char path[96];
	snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, target->live_tid,
	         mapping->start, mapping->end);
	_cleanup_(closep) int fd = target_is_live(target) ? open_regular_at(target->proc_fd, path) : -ENOENT;
	if (fd < 0 || view_may_read(target->view, fd))
		return TAKE_FD(fd);
	search_warn_refused(request, request->path, strlen(request->path));
	return -EACCES;
}

struct binary *module_binary(struct modules *modules, struct module *module)
{
	if (TAKE(module->binary_sought, true) || modules->options->no_files || module->path[0] == '[')
		return module->binary;

	struct binary_request request = module_request(modules, module);
	int fd = open_mapped_file(modules->target, &module->first_mapping, &request);
	if (fd >= 0)
		module->binary = binary_open(&request, fd);
	else if (module->build_id || !module->first_mapping.deleted)
		module->binary = binary_find(&request);
	else
		log_debug("%s was deleted, and has no build id by which to know a file of that name",
		          module->path);
	if (!module->binary)
		log_debug("%s: no file was found, so only its exported symbols are known", module->path);
	return module->binary;
}

static void read_exports(struct modules *modules, struct module *module)
{
	if (!TAKE(module->exports_read, true))
		image_read_exports(&modules->target->stable.memory, &modules->arena, module);
}

static const struct symbol *export_at(struct modules *modules, struct module *module, uint64_t address)
{
	read_exports(modules, module);
	const struct symbol *best = NULL;
	FOREACH (symbol, module->exports)
		if (address - symbol->address < symbol->size &&
		    (!best || strspn(symbol->name, "_") < strspn(best->name, "_")))
			best = symbol;
	return best;
}

struct symbol module_symbol_at(struct modules *modules, struct module *module, uint64_t address)
{
	struct binary *binary = module_binary(modules, module);
	const struct symbol *symbol = binary ? binary_symbol_at(binary, address - module->bias) : NULL;
	symbol = symbol ?: export_at(modules, module, address - module->bias);
	return symbol ? (struct symbol){symbol->name, symbol->address + module->bias, symbol->size}
	              : (struct symbol){0};
}

struct symbol modules_symbol_at(struct modules *modules, uint64_t address)
{
	struct module *module = modules_find(modules, address);
	return module ? module_symbol_at(modules, module, address) : (struct symbol){0};
}

uint64_t module_export(struct modules *modules, struct module *module, const char *name)
{
	read_exports(modules, module);
	FOREACH (symbol, module->exports)
		if (streq(symbol->name, name))
			return symbol->address + module->bias;
	return 0;
}

static uint64_t address_of(struct modules *modules, struct module *module, const char *name,
                           enum symbol_kind kind)
{
	const struct symbol *symbol = binary_symbol_named(module_binary(modules, module), name, kind);
	return symbol ? symbol->address + module->bias : module_export(modules, module, name);
}

uint64_t module_address_of(struct modules *modules, struct module *module, const char *name)
{
	return address_of(modules, module, name, SYMBOL_ANY);
}

uint64_t module_variable(struct modules *modules, struct module *module, const char *name)
{
	return address_of(modules, module, name, SYMBOL_VARIABLE);
}
