#include "native/symbol.h"

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include "base/text.h"
#include "base/utf8.h"

#define NAME_LENGTH_MAX 4096

/* Optimisers split and specialise functions, and name the pieces after the original. */
static size_t length_without_clone_suffix(const char *name)
{
	for (const char *dot = name; *dot && (dot = strchr(dot + 1, '.'));)
		if (dot[-1] != '.' &&
		    (equals_any(dot, STRINGS(".cold", ".localalias")) ||
		     starts_with_any(dot, STRINGS(".cold.", ".isra.", ".constprop.", ".part.", ".lto_priv.",
		                                  ".localalias.", ".llvm.", ".__uniq.", ".specialized."))))
			return dot - name;
	return strlen(name);
}

struct readable {
	char text[NAME_LENGTH_MAX];
	size_t length;
};

static void append(const char *piece, size_t length, void *context)
{
	struct readable *readable = context;
	length = MIN(length, sizeof(readable->text) - readable->length);
	memcpy(readable->text + readable->length, piece, length);
	readable->length += length;
}

/* The callback forms leave out libiberty's allocator, whose names clash with ours. */
const char *demangle(struct arena *arena, const char *name)
{
	_cleanup_(freep) char *original = xstrdup(name);
	original[length_without_clone_suffix(name)] = '\0';

	/* Rust goes first, since its older names are also valid C++ names. */
	struct readable readable = {0};
	if (rust_demangle_callback(original, 0, append, &readable))
		return utf8_repair(arena, readable.text, readable.length);
	readable.length = 0;
	if (starts_with(original, "_Z") &&
	    cplus_demangle_v3_callback(original, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP, append, &readable))
		return utf8_repair(arena, readable.text, readable.length);
	return utf8_repair(arena, original, strnlen(original, NAME_LENGTH_MAX));
}
