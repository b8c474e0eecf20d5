/* Tells the application's code from the platform's, by name. */
#pragma once

#include "model/report.h"

bool module_is_openmp(const char *path);
/* A library of locks and barriers, which waits only for its callers' sake. */
bool module_only_synchronises(const char *path);

enum code_origin module_origin(const char *path);
/* Takes a method or class name with dots. */
enum code_origin java_origin(const char *name);
/* For a debugger's frame that does not name its library. `file` may be NULL. */
bool function_looks_like_libc(const char *function, const char *file);
bool module_is_main_libc(const char *path);
/* That, and the parts that older versions kept apart: libpthread, libdl, librt and the loader. */
bool module_is_libc(const char *path);
