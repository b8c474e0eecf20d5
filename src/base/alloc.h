/* Heap allocation that does not fail. Work whose size a target controls runs in a child process with a
 * memory cap, so running out ends that child with EXIT_OUT_OF_MEMORY and nothing else. */
#pragma once

#include "base/macros.h"

#define EXIT_OUT_OF_MEMORY 12

_Noreturn void out_of_memory(void);

__attribute__((returns_nonnull)) void *xcalloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *xreallocarray(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) char *xstrdup(const char *text);
__attribute__((returns_nonnull)) char *xasprintf(const char *format, ...) _printf_(1, 2);
