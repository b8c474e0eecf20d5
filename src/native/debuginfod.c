/* libdebuginfod brings in libcurl and its dozens of libraries, so it is loaded only when it is asked for. */
#include "native/debuginfod.h"

#include <dlfcn.h>

#define LIBRARY "libdebuginfod.so.1"
#ifdef JHANG_PORTABLE
#define NO_LIBRARY \
	"the portable jhang has no debuginfod: fetch files with debuginfod-find, and use --debug-dir"
#else
#define NO_LIBRARY "debuginfod needs " LIBRARY ": install libdebuginfod1"
#endif

static int query(void *library, const char *function, const char *build_id)
{
	void *(*begin)(void) = dlsym(library, "debuginfod_begin");
	void (*end)(void *client) = dlsym(library, "debuginfod_end");
	int (*find)(void *client, const char *id, int id_size, char **path) = dlsym(library, function);
	void *client = begin && end && find ? begin() : NULL;
	if (!client)
		return -ENOSYS;
	/* A size of 0 says that the id is in hex. */
	int fd = find(client, build_id, 0, NULL);
	end(client);
	return fd;
}

int debuginfod_fetch(enum debuginfod_artifact artifact, const char *build_id, struct report *report)
{
	const char *servers = getenv("DEBUGINFOD_URLS");
	if (!servers || !*servers) {
		report_warn(report, "debuginfod was asked for, but DEBUGINFOD_URLS names no server");
		return -ENOSYS;
	}
	void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NODELETE);
	if (!library) {
		report_warn(report, NO_LIBRARY);
		return -ENOSYS;
	}
	int fd = query(library,
	               artifact == DEBUGINFOD_EXECUTABLE ? "debuginfod_find_executable"
	                                                 : "debuginfod_find_debuginfo",
	               build_id);
	dlclose(library);
	if (fd < 0 && fd != -ENOENT)
		report_warn(report, "the servers in DEBUGINFOD_URLS gave no answer: %s", strerror(-fd));
	return fd;
}
