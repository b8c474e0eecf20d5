#pragma once

#include <dirent.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define _cleanup_(function) __attribute__((cleanup(function)))
#define _printf_(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

#define ELEMENTS(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

/* Those of sys/param.h evaluate an argument twice, and a second read of a clock or a target may differ. */
#undef MIN
#undef MAX
#define MIN(a, b) CHOOSE(a, <, b, __COUNTER__)
#define MAX(a, b) CHOOSE(a, >, b, __COUNTER__)
#define CHOOSE(a, beats, b, unique) CHOOSE_NUMBERED(a, beats, b, unique)
#define CHOOSE_NUMBERED(a, beats, b, n)                                     \
	({                                                                  \
		typeof(true ? (a) : (b)) first_##n = (a), second_##n = (b); \
		first_##n beats second_##n ? first_##n : second_##n;        \
	})

/* Moves a value out of a variable that has a cleanup attribute. */
#define TAKE(variable, empty)                         \
	({                                            \
		typeof(variable) taken_ = (variable); \
		(variable) = (empty);                 \
		taken_;                               \
	})
#define TAKE_PTR(pointer) TAKE(pointer, NULL)
#define TAKE_FD(fd) TAKE(fd, -1)

/* Defines FUNCTIONp, for use as _cleanup_(FUNCTIONp). */
#define DEFINE_CLEANUP(type, function)              \
	static inline void function##p(type *value) \
	{                                           \
		if (*value)                         \
			function(*value);           \
	}

DEFINE_CLEANUP(FILE *, fclose)
DEFINE_CLEANUP(DIR *, closedir)

static inline void freep(void *pointer)
{
	free(*(void **)pointer);
}

static inline void closep(const int *fd)
{
	int saved = errno;
	if (*fd >= 0)
		close(*fd);
	errno = saved;
}

/* -errno, and never 0, whatever the failed call left there. */
static inline int negative_errno(void)
{
	return errno > 0 ? -errno : -EIO;
}

/* qsort and bsearch order for any two numbers. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
