#include "base/alloc.h"

#include <stdarg.h>

void out_of_memory(void)
{
	fputs("jhang: out of memory\n", stderr);
	_exit(EXIT_OUT_OF_MEMORY);
}

static void *or_exit(void *block)
{
	if (!block)
		out_of_memory();
	return block;
}

void *xcalloc(size_t count, size_t size)
{
	return or_exit(calloc(count ?: 1, size ?: 1));
}

void *xreallocarray(void *block, size_t count, size_t size)
{
	return or_exit(reallocarray(block, count ?: 1, size ?: 1));
}

char *xstrdup(const char *text)
{
	return or_exit(strdup(text));
}

char *xasprintf(const char *format, ...)
{
	char *text;
	va_list arguments;
	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return or_exit(length < 0 ? NULL : text);
}
