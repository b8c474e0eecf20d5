/* The names that HotSpot keeps, and the constant pools in which classes list them. */
#pragma once

#include "hotspot/vm.h"

#define SYMBOL_SIZE 2048

/* Fails for what cannot be a name, so that a stray pointer makes up no frame. */
bool symbol_read(struct vm *vm, uint64_t symbol, char text[static SYMBOL_SIZE]);

uint64_t constants_of_class(struct vm *vm, uint64_t klass);
uint64_t constants_of_method(struct vm *vm, uint64_t method);

/* An entry of a constant pool: as it is, as the address of a symbol, and as that symbol's text. */
uint64_t constant_entry(struct vm *vm, uint64_t pool, uint32_t index);
uint64_t constant_symbol(struct vm *vm, uint64_t pool, uint32_t index);
bool constant_read(struct vm *vm, uint64_t pool, uint32_t index, char text[static SYMBOL_SIZE]);
