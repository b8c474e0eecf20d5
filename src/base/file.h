#pragma once

#include "base/macros.h"

/* Reads to the end into a new NUL-terminated buffer. Returns -EFBIG past `limit`. ret_size may be NULL. */
int read_all(int fd, size_t limit, char **ret, size_t *ret_size);
/* The same from the start of a regular file, whose offset it neither uses nor moves. */
int pread_all(int fd, size_t limit, char **ret, size_t *ret_size);
int read_file_at(int dir_fd, const char *path, size_t limit, char **ret, size_t *ret_size);

/* One read from the start of a short file, NUL-terminated. Returns the length. */
int pread_text(int fd, char *buffer, size_t size);
int read_text_at(int dir_fd, const char *path, char *buffer, size_t size);
int read_link_at(int dir_fd, const char *path, char *buffer, size_t size);

/* For reading and writing. No path leads to it. */
int open_nameless_file(void);

int write_all(int fd, const void *data, size_t size);

/* Opens for reading what an O_PATH descriptor names, if it is a regular file: opening a FIFO would block,
 * and opening a device could act on it. Returns a descriptor, or -EISDIR or -EBADFD for other things. */
int reopen_regular(int path_fd);
int open_regular_at(int dir_fd, const char *path);
