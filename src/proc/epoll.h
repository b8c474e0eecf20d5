/* What an epoll descriptor of another process watches. */
#pragma once

#include "proc/sockets.h"

/* How many of the sockets that it watches for input have some. `text` is its fdinfo file. */
size_t epoll_count_unread(const char *text, const struct socket_table *sockets);
