#include "native/file-search.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/log.h"
#include "base/missing.h"
#include "base/text.h"
#include "model/origin.h"
#include "native/debuginfod.h"

#define DEBUG_ROOT "/usr/lib/debug"
#define DEBUG_SUFFIXES ".debug", ".dbg", ".debuginfo", ".sym", ".unstripped"

enum root {
	ROOT_TARGET, /* the target's, or --sysroot */
	ROOT_HOST,
};

struct search {
	const struct binary_request *request;
	const char *name;
	const char *build_id;
	bool wants_debug_file;
	const struct elf_file *binary; /* whose debug file is wanted, if it is at hand */
	const char *link;              /* from its .gnu_debuglink */
	GElf_Word link_crc;
	bool guessing; /* the files being tried are not expected to match */
	bool done;
	struct elf_file best;
};

static int open_in_sysroot(const char *sysroot, const char *path)
{
	_cleanup_(closep) int root_fd = open(sysroot, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (root_fd < 0)
		return negative_errno();
	struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
	_cleanup_(closep) int fd = (int)syscall(SYS_openat2, root_fd, path, &how, sizeof(how));
	if (fd >= 0)
		return reopen_regular(fd);
	/* Before Linux 5.6, absolute links lead to the host's files. */
	return errno == ENOSYS || errno == EPERM ? open_regular_at(root_fd, path + strspn(path, "/"))
	                                         : negative_errno();
}

static int open_host_file(const struct binary_request *request, const char *path)
{
	if (!request->view)
		return open_regular_at(AT_FDCWD, path);
	_cleanup_(freep) char *here = *path == '/' ? NULL : get_current_dir_name();
	_cleanup_(freep) char *absolute = xasprintf("%s/%s", here ?: "", path);
	return view_open_host_file(request->view, absolute);
}

static bool is_same_build(const struct search *search, const struct elf_file *file)
{
	if (search->build_id)
		return streq(file->build_id, search->build_id);
	if (search->link && elf_file_is_debug_only(file))
		return elf_file_crc(file) == search->link_crc;
	if (search->binary)
		return !*file->build_id && elf_file_same_layout(search->binary, file);
	return true;
}

static bool is_of_use(const struct search *search, const struct elf_file *file)
{
	if (!search->wants_debug_file)
		return !elf_file_is_debug_only(file);
	bool has_symbols = search->best.elf || (search->binary && elf_file_has_symtab(search->binary));
	return elf_file_has_dwarf(file) || (elf_file_has_symtab(file) && !has_symbols);
}

static bool belongs(const struct search *search, const struct elf_file *file)
{
	const struct binary_request *request = search->request;
	if (is_same_build(search, file)) {
		const char *objection = !search->build_id && !search->binary && request->object
		                                ? request->object(request->context, file)
		                                : NULL;
		if (objection)
			report_warn(request->report, "%s was not used: %s", file->path, objection);
		return !objection;
	}
	if (search->guessing)
		return false;
	if (search->build_id)
		report_warn(request->report, "%s was not used: its build id is %s, and that of %s is %s",
		            file->path, *file->build_id ? file->build_id : "missing", search->name,
		            search->build_id);
	else
		report_warn(request->report, "%s was not used: it is from another build of %s", file->path,
		            search->name);
	return false;
}

void search_warn_refused(const struct binary_request *request, const char *path, size_t length)
{
	report_warn(request->report, "%.*s was not used: %s may not read it", (int)length, path,
	            request->view ? "the target's user" : "this user");
}

static void try_descriptor(struct search *search, int fd, const char *path)
{
	_cleanup_(elf_file_done) struct elf_file file = {0};
	const char *why_not = NULL;
	if (fd < 0)
		why_not = strerror(-fd);
	else if (elf_file_open(fd, path, &file) < 0)
		why_not = "it is no ELF file";
	else if (!is_of_use(search, &file))
		why_not = search->wants_debug_file ? "it adds no symbols or lines" : "it has no code";
	else if (!belongs(search, &file))
		why_not = "it is from another build";

	const char *wanted = search->wants_debug_file ? "debug file" : "file";
	if (why_not) {
		log_debug("the %s of %s: passed over %s: %s", wanted, search->name, path, why_not);
		return;
	}
	log_debug("the %s of %s: took %s", wanted, search->name, path);
	/* A file with symbols alone is kept only until one with lines turns up. */
	search->done = !search->wants_debug_file || elf_file_has_dwarf(&file);
	elf_file_done(&search->best);
	search->best = TAKE(file, (struct elf_file){0});
}

static void try_host_file(struct search *search, int fd, const char *path)
{
	if (fd == -EACCES && access(path, F_OK) == 0)
		search_warn_refused(search->request, path, strlen(path));
	try_descriptor(search, fd, path);
}

static void try_target_file(struct search *search, const char *path)
{
	const struct binary_request *request = search->request;
	int fd = view_open_file(request->view, path);
	if (fd == -EACCES)
		search_warn_refused(request, path, view_refused_length(request->view, path));
	try_descriptor(search, fd, path);
}

_printf_(3, 4) static void try_path(struct search *search, enum root root, const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	va_start(arguments, format);
	int length = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (search->done || length >= (int)sizeof(path))
		return;

	const struct binary_request *request = search->request;
	const char *sysroot = request->options->sysroot;
	if (root == ROOT_HOST || (!sysroot && !request->view)) {
		try_host_file(search, open_host_file(request, path), path);
	} else if (sysroot) {
		_cleanup_(freep) char *whole = xasprintf("%s%s", sysroot, path);
		try_host_file(search,
		              request->view ? open_host_file(request, whole) : open_in_sysroot(sysroot, path),
		              whole);
	}
	if (root == ROOT_TARGET && request->view && !search->done)
		try_target_file(search, path);
}

static void try_build_id_in(struct search *search, enum root root, const char *directory)
{
	const char *id = search->build_id;
	if (search->wants_debug_file)
		try_path(search, root, "%s/.build-id/%.2s/%s.debug", directory, id, id + 2);
	try_path(search, root, "%s/.build-id/%.2s/%s", directory, id, id + 2);
}

static void try_build_id(struct search *search)
{
	if (!search->build_id)
		return;
	FOREACH (directory, search->request->options->debug_dirs)
		try_build_id_in(search, ROOT_HOST, *directory);
	try_build_id_in(search, ROOT_TARGET, DEBUG_ROOT);
	try_build_id_in(search, ROOT_HOST, DEBUG_ROOT);
}

/* For libfoo.so: libfoo.so, libfoo.so.debug, libfoo.debug and the like. */
static bool has_fitting_name(const struct search *search, const char *name)
{
	if (streq(name, search->name) || streq(name, search->link))
		return true;
	const char *extension = strstr(search->name, ".so");
	size_t stem = extension ? (size_t)(extension - search->name) : strlen(search->name);
	return search->wants_debug_file && strncmp(name, search->name, stem) == 0 &&
	       equals_any(starts_with(name, search->name) ?: name + stem, STRINGS(DEBUG_SUFFIXES));
}

static void try_tree(struct search *search, const char *directory)
{
	char *roots[] = {(char *)directory, NULL};
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOSTAT | FTS_NOCHDIR, NULL);
	if (!tree)
		return;
	for (FTSENT *entry; !search->done && (entry = fts_read(tree));) {
		const char *name = path_basename(entry->fts_path);
		if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP &&
		    (search->guessing ? contains_any(name, STRINGS(".so", DEBUG_SUFFIXES))
		                      : has_fitting_name(search, name)))
			try_path(search, ROOT_HOST, "%s", entry->fts_path);
	}
	fts_close(tree);
}

static void try_debug_dirs(struct search *search)
{
	const struct symbol_options *options = search->request->options;
	FOREACH (directory, options->debug_dirs)
		try_tree(search, *directory);
	if (options->sysroot && !strchr(search->request->path, '/'))
		try_tree(search, options->sysroot);

	/* A library unpacked from a jar runs under a temporary name, and only its build id tells what it is.
	 */
	search->guessing = search->build_id && module_origin(search->name) == ORIGIN_APPLICATION;
	FOREACH (directory, options->debug_dirs)
		if (search->guessing)
			try_tree(search, *directory);
	search->guessing = false;
}

static void try_debuginfod(struct search *search)
{
	if (search->done || !search->build_id || !search->request->options->debuginfod)
		return;
	int fd = debuginfod_fetch(search->wants_debug_file ? DEBUGINFOD_DEBUGINFO : DEBUGINFOD_EXECUTABLE,
	                          search->build_id, search->request->report);
	try_descriptor(search, fd, "the file from debuginfod");
}

/* An id becomes part of a path and of a URL. */
static const char *usable_build_id(const char *id)
{
	return id && strlen(id) > 2 && !id[strspn(id, "0123456789abcdef")] ? id : NULL;
}

static struct search search_start(const struct binary_request *request, const char *build_id)
{
	return (struct search){
		.request = request,
		.name = path_basename(request->path),
		.build_id = usable_build_id(build_id),
		.done = request->options->no_files,
	};
}

static bool search_finish(const struct search *search, struct elf_file *ret)
{
	*ret = search->best;
	return ret->elf;
}

bool search_binary(const struct binary_request *request, struct elf_file *ret)
{
	struct search search = search_start(request, request->build_id);
	if (*request->path == '/')
		try_path(&search, ROOT_TARGET, "%s", request->path);
	try_build_id(&search);
	try_debug_dirs(&search);
	if (*request->path == '/' && search.build_id && request->options->sysroot) {
		search.guessing = true;
		try_path(&search, ROOT_HOST, "%s", request->path);
		search.guessing = false;
	}
	try_debuginfod(&search);
	return search_finish(&search, ret);
}

/* The places where gdb looks for the file that a debug link names. */
static void try_link(struct search *search, const char *link)
{
	const char *path = search->request->path;
	int length = (int)(search->name - path);
	if (*path == '/') {
		try_path(search, ROOT_TARGET, "%.*s%s", length, path, link);
		try_path(search, ROOT_TARGET, "%.*s.debug/%s", length, path, link);
		try_path(search, ROOT_TARGET, DEBUG_ROOT "%.*s%s", length, path, link);
		if (search->binary)
			try_path(search, ROOT_HOST, DEBUG_ROOT "%.*s%s", length, path, link);
	}
}

bool search_debug_file(const struct binary_request *request, const struct elf_file *binary,
                       struct elf_file *ret)
{
	struct search search = search_start(request, binary->elf ? binary->build_id : request->build_id);
	search.wants_debug_file = true;
	if (binary->elf) {
		search.binary = binary;
		search.link = path_basename(dwelf_elf_gnu_debuglink(binary->elf, &search.link_crc));
	}
	_cleanup_(freep) char *usual_link = xasprintf("%s.debug", search.name);
	try_build_id(&search);
	try_link(&search, search.link ?: usual_link);
	try_debug_dirs(&search);
	try_debuginfod(&search);
	return search_finish(&search, ret);
}

bool search_shared_debug_file(const struct binary_request *request, const struct elf_file *user,
                              const char *name, const char *build_id, struct elf_file *ret)
{
	struct search search = search_start(request, build_id);
	search.done |= !search.build_id;
	search.wants_debug_file = true;
	search.name = path_basename(name);
	try_build_id(&search);

	int length = *name == '/' ? 0 : (int)(path_basename(user->path) - user->path);
	try_path(&search, ROOT_TARGET, "%.*s%s", length, user->path, name);
	/* The target chose this name, and may be root in a container that lacks the host's files. */
	if (!request->view || (starts_with(name, DEBUG_ROOT "/") && !contains(name, "..")))
		try_path(&search, ROOT_HOST, "%.*s%s", length, user->path, name);
	try_debug_dirs(&search);
	try_debuginfod(&search);
	return search_finish(&search, ret);
}
