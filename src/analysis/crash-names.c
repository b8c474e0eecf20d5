#include "analysis/crash-names.h"

#include <ctype.h>

#include "base/text.h"

#define WORDS_MAX 16
#define WORD_SIZE 16
#define OWN_NAME_SIZE 128

/* In lower case. An empty one follows the last. */
struct words {
	char items[WORDS_MAX + 1][WORD_SIZE];
	size_t count;
};

/* In "Java_com_acme_Engine_free_1all__J", "_1" is an underscore of the name, and "__" starts a signature. */
static const char *method_in_jni_name(const char *name, const char **ret_end)
{
	const char *method = name, *at = name;
	for (; *at && !(starts_with(at, "__") && at[2] != '0' && at[2] != '1'); at++)
		if (*at == '_' && !isdigit((unsigned char)at[1]))
			method = at + 1;
	*ret_end = at;
	return method;
}

/* Without its package, class, template arguments and parameters, which say nothing of what it does. */
static void copy_own_name(const char *function, char own[static OWN_NAME_SIZE])
{
	const char *end = strchr(function, '\0');
	if (starts_with(function, "Java_"))
		function = method_in_jni_name(function, &end);
	size_t length = 0, depth = 0;
	for (const char *at = function; at < end; at++) {
		if (*at == '(' && !depth && !starts_with(at, "(anonymous"))
			break;
		if (*at == '<')
			depth++;
		else if (depth)
			depth -= *at == '>';
		else if ((*at == ':' || *at == '.') && !starts_with(at, "::<"))
			length = 0;
		else if (length < OWN_NAME_SIZE - 1)
			own[length++] = *at;
	}
	own[length] = '\0';
}

/* A word starts at each hump of "nativeFree" and "SSLFree". */
static bool starts_hump(const char *at)
{
	return isupper((unsigned char)at[0]) &&
	       (islower((unsigned char)at[-1]) || islower((unsigned char)at[1]));
}

static struct words split_words(const char *name)
{
	struct words words = {0};
	size_t length = 0;
	for (const char *at = name; *at; at++) {
		if (!isalpha((unsigned char)*at) || (length && starts_hump(at)))
			length = 0;
		if (!isalpha((unsigned char)*at))
			continue;
		if (!length && words.count == WORDS_MAX)
			break;
		words.count += !length;
		if (length < WORD_SIZE - 1)
			words.items[words.count - 1][length++] = (char)tolower((unsigned char)*at);
	}
	return words;
}

/* In "onKeyRelease" and "mouse_release_event", it is the user who lets go. */
static bool follows_word_of_event(const struct words *words, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (streq(words->items[i], "on"))
			return true;
	return index && equals_any(words->items[index - 1], STRINGS("key", "mouse", "button", "touch"));
}

static bool is_verb_of_release(const struct words *words, size_t index)
{
	const char *word = words->items[index], *next = words->items[index + 1];
	const char *previous = index ? words->items[index - 1] : "";
	/* "free_space", "release_notes" */
	if (equals_any(next, STRINGS("space", "list", "size", "count", "bytes", "slot", "slots", "type",
	                             "version", "name", "notes", "date", "time", "price", "enough", "to")))
		return false;
	if (streq(word, "release"))
		return !follows_word_of_event(words, index);
	/* Closing is also a filter for images. */
	if (streq(word, "close"))
		return !starts_with(previous, "morph");
	if (streq(word, "free"))
		return !equals_any(previous, STRINGS("lock", "wait", "next", "first"));
	/* Stores delete their data with this word too. */
	if (streq(word, "delete"))
		return words->count > 1 &&
		       !equals_any(next, STRINGS("row", "rows", "key", "keys", "record", "range", "entry",
		                                 "file", "files", "from", "at"));
	return equals_any(word, STRINGS("destroy", "dispose", "unref", "decref", "dealloc", "deallocate",
	                                "destruct", "destructor", "deinit", "cfree", "fclose"));
}

bool frame_releases_object(const struct frame *frame)
{
	if (!frame->function)
		return false;
	char own[OWN_NAME_SIZE];
	copy_own_name(frame->function, own);
	if (*own == '~' || streq(own, "drop_in_place"))
		return true;
	struct words words = split_words(own);
	for (size_t i = 0; i < words.count; i++) {
		/* What follows these is what they ask about, as in "get_free_block". */
		if (equals_any(words.items[i], STRINGS("get", "set", "is", "has", "can", "should", "find",
		                                       "count", "num", "alloc", "allocate")))
			return false;
		if (is_verb_of_release(&words, i))
			return true;
	}
	return false;
}
