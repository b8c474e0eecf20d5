/* Finds the files that belong to a module. Each function returns whether it opened one into `ret`. */
#pragma once

#include "native/elf-file.h"
#include "native/request.h"

bool search_binary(const struct binary_request *request, struct elf_file *ret);

/* A file that tells more than `binary`, which may be closed. */
bool search_debug_file(const struct binary_request *request, const struct elf_file *binary,
                       struct elf_file *ret);

/* The file that dwz made of what `user` shares with others, as its .gnu_debugaltlink names it. */
bool search_shared_debug_file(const struct binary_request *request, const struct elf_file *user,
                              const char *name, const char *build_id, struct elf_file *ret);

/* Warns that the file or folder which the start of the path names may not be read. */
void search_warn_refused(const struct binary_request *request, const char *path, size_t length);
