#include "postmortem/lines.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	_cleanup_(freep) char *text = text_decode((const char *)data, size, &size);
	if (strlen(text) != size)
		abort();
	return 0;
}
