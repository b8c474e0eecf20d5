#include "postmortem/input.h"

#include <elf.h>

#include "base/file.h"
#include "base/text.h"
#include "postmortem/lines.h"

struct head {
	char bytes[sizeof(Elf32_Ehdr)];
	int length; /* or a negative errno */
};

static struct head read_head(const struct explain_input *input)
{
	struct head head = {""};
	head.length = pread_text(input->fd, head.bytes, sizeof(head.bytes));
	return head;
}

/* One that is too short to tell is left to the reader of cores, which says so. */
bool input_is_core(const struct explain_input *input)
{
	struct head head = read_head(input);
	size_t type_at = EI_NIDENT + (head.bytes[EI_DATA] == ELFDATA2MSB);
	return starts_with(head.bytes, ELFMAG) &&
	       (head.length <= EI_NIDENT || head.bytes[type_at] == ET_CORE);
}

/* The command that writes the contents of such a file to its standard output. */
static const char *unpacker(const char *head)
{
	static const struct {
		const char *magic, *command;
	} formats[] = {
		{"\x1f\x8b", "zcat"}, {"\x28\xb5\x2f\xfd", "zstdcat"}, {"\3757zXZ", "xzcat"},
		{"BZh9", "bzcat"},    {"\x04\x22\x4d\x18", "lz4cat"},  {"PK\3\4", "unzip -p"},
	};
	for (size_t i = 0; i < ELEMENTS(formats); i++)
		if (starts_with(head, formats[i].magic))
			return formats[i].command;
	return NULL;
}

int input_read_text(const struct explain_input *input, char **ret, size_t *ret_size, struct error *error)
{
	struct head head = read_head(input);
	if (starts_with(head.bytes, ELFMAG))
		return error_set(
			error, -EINVAL,
			"%s is a program or a library, not a core dump; --debug-dir takes a directory of those",
			input->name);
	if (unpacker(head.bytes))
		return error_set(error, -EINVAL, "%s is compressed; unpack it with: %s %s | jhang explain -",
		                 input->name, unpacker(head.bytes), input->path ?: "FILE");

	_cleanup_(freep) char *bytes = NULL;
	size_t size = 0;
	int r = head.length < 0 ? head.length : pread_all(input->fd, EXPLAIN_SIZE_MAX, &bytes, &size);
	if (r == -EFBIG)
		return error_set(
			error, r,
			"%s is not a core dump, and is over the limit of %zu MiB for text; cut the crash "
			"or the dumps out of it",
			input->name, EXPLAIN_SIZE_MAX / MIB);
	if (r < 0)
		return error_set(error, r, "cannot read %s: %s", input->name, strerror(-r));
	text_decode_in_place(&bytes, &size);
	*ret = TAKE_PTR(bytes);
	*ret_size = size;
	return 0;
}
