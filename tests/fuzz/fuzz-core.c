/* A core file goes through the whole inspection. No file that it names is opened. */
#include <sys/mman.h>

#include "base/file.h"
#include "inspect/inspect.h"
#include "journal/fit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct inspect_options options = {.symbols.no_files = true};
	_cleanup_(closep) int fd = memfd_create("core", MFD_CLOEXEC);
	if (write_all(fd, data, size) < 0)
		abort();
	_cleanup_(report_freep) struct report *report = NULL;
	struct error error;
	if (inspect_core(fd, &options, &report, &error) >= 0)
		free(render_to_string(report, &(struct render_options){.format = FORMAT_TEXT}));
	return 0;
}
