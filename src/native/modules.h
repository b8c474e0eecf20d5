/* The ELF objects loaded in a target. What unwinding needs is read from the target's memory, so it works
 * for libraries that are deleted, replaced or in another mount namespace. */
#pragma once

#include "base/map.h"
#include "capture/target.h"
#include "native/binary.h"
#include "native/module.h"

struct modules {
	struct target *target;
	const struct symbol_options *options;
	struct report *report;
	VECTOR(struct module *) all;
	struct map by_start;
	uint64_t layout; /* a hash of where code is mapped */
	struct arena arena;
};

void modules_done(struct modules *modules);

/* Call after the target's mappings were read again. Returns true if code was loaded or unloaded; earlier
 * modules then stay valid, but are not found any more. */
bool modules_refresh(struct modules *modules);

/* The module whose code or data holds the address. */
struct module *modules_find(struct modules *modules, uint64_t address);
struct module *modules_find_named(struct modules *modules, const char *name);

struct binary_request module_request(const struct modules *modules, const struct module *module);
/* NULL if there is no file for it. */
struct binary *module_binary(struct modules *modules, struct module *module);

/* Here addresses are the target's. A missing symbol has a NULL name and address 0. */
struct symbol module_symbol_at(struct modules *modules, struct module *module, uint64_t address);
struct symbol modules_symbol_at(struct modules *modules, uint64_t address);
uint64_t module_address_of(struct modules *modules, struct module *module, const char *name);
uint64_t module_variable(struct modules *modules, struct module *module, const char *name);
/* Only among the exported symbols, which opens no file. */
uint64_t module_export(struct modules *modules, struct module *module, const char *name);
