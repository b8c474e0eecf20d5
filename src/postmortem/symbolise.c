#include "postmortem/symbolise.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "postmortem/callers.h"
#include "postmortem/evidence.h"
#include "postmortem/scan.h"

#define MODULES_MAX 256
#define MODULES_LISTED 8
#define NO_LINES_WARNING "no source lines were found for "

struct module {
	const char *path, *build_id;
	const struct crash_log *log;
	struct binary *binary;
	const char *proven_build_id;
	uint64_t bias;
	bool wants_lines, has_lines;
};

struct symboliser {
	struct report *report;
	const struct crash_log *log;
	const struct symbol_options *options;
	const struct view *view;
	struct module modules[MODULES_MAX];
	size_t module_count;
	struct map described; /* from a frame's hash to its frame_vector */
	bool gained;
};

static void symboliser_done(struct symboliser *symboliser)
{
	for (size_t i = 0; i < symboliser->module_count; i++)
		binary_freep(&symboliser->modules[i].binary);
	map_done(&symboliser->described);
}

static const char *object_to_file(const void *context, const struct elf_file *file)
{
	const struct module *module = context;
	return module->log ? evidence_against(module->log, module->path, file) : NULL;
}

static void find_binary(struct symboliser *symboliser, struct module *module)
{
	/* Android names a library inside its package as "base.apk!libfoo.so". A saved report holds nothing to
	 * check a file against but its build id, so without one, this machine's own files are left alone. */
	const char *packaged = scan_past(module->path, ".apk!");
	bool by_name = packaged || (!module->log && !module->build_id);
	module->binary = binary_find(&(struct binary_request){
		.path = by_name ? path_basename(packaged ?: module->path) : module->path,
		.build_id = module->build_id,
		.options = symboliser->options,
		.view = symboliser->view,
		.report = symboliser->report,
		.object = object_to_file,
		.context = module,
	});
	if (!module->binary || !module->log)
		return;
	const struct elf_file *file = binary_elf(module->binary);
	module->bias = evidence_bias(module->log, file);
	if (*file->build_id && evidence_proves(module->log, module->path, file))
		module->proven_build_id = arena_strdup(&symboliser->report->arena, file->build_id);
}

static struct module *module_of(struct symboliser *symboliser, const struct frame *frame)
{
	struct module *module = symboliser->modules;
	for (; module < symboliser->modules + symboliser->module_count; module++)
		if (streq(module->path, frame->module) &&
		    streq(module->build_id ?: "", frame->build_id ?: ""))
			return module;
	if (symboliser->module_count == MODULES_MAX)
		return NULL;
	symboliser->module_count++;
	*module = (struct module){.path = frame->module, .build_id = frame->build_id, .log = symboliser->log};
	find_binary(symboliser, module);
	return module;
}

static const struct elf_file *file_of(void *symboliser, const struct frame *frame)
{
	const struct module *module = module_of(symboliser, frame);
	return module && module->binary ? binary_elf(module->binary) : NULL;
}

/* Some loaders name an address after the exported symbol before it, however far away that one ends. */
static bool is_named_after_neighbour(const struct module *module, const struct frame *frame)
{
	if (!module->log)
		return false;
	FOREACH (named, module->log->names) {
		if (named->offset != frame->offset || !streq(named->module, frame->module))
			continue;
		const struct symbol *symbol =
			binary_symbol_at(module->binary, named->offset - named->distance + module->bias);
		return symbol && symbol->size && named->distance > symbol->size;
	}
	return false;
}

static const struct frame_vector *describe(struct symboliser *symboliser, struct module *module,
                                           const struct frame *frame)
{
	uint64_t key = hash_number(hash_number(HASH_START, (uintptr_t)module), frame->offset);
	key = hash_number(key, frame->return_address | frame->signal_return << 1);
	struct frame_vector *kept = map_get(&symboliser->described, key);
	if (kept)
		return kept;

	struct arena *arena = &symboliser->report->arena;
	struct frame bare = *frame;
	bare.offset += module->bias;
	bare.build_id = frame->build_id ?: module->proven_build_id;
	if (is_named_after_neighbour(module, frame))
		bare.function = NULL;
	_cleanup_(vector_done) struct frame_vector frames = {0};
	binary_describe(module->binary, &bare, arena, &frames);

	symboliser->gained |= !frame_equal(frames.items[0], frame);
	module->has_lines |= frames.items[0]->file != NULL;
	kept = ARENA_NEW(arena, struct frame_vector);
	ARENA_KEEP(arena, *kept, frames);
	map_put(&symboliser->described, key, kept);
	return kept;
}

static void add_described(struct symboliser *symboliser, const struct frame *frame,
                          struct frame_vector *frames)
{
	bool follows_inlined = frames->count && frames->items[frames->count - 1]->inlined;
	bool lacks_lines = frame->kind == FRAME_NATIVE && frame->module && frame->has_offset &&
	                   !frame->inlined && !follows_inlined && (!frame->file || symboliser->log);
	struct module *module = lacks_lines ? module_of(symboliser, frame) : NULL;
	if (module)
		module->wants_lines |= frame->origin == ORIGIN_APPLICATION && !frame->file;
	if (!module || !module->binary) {
		VECTOR_ADD(frames, frame);
		return;
	}
	const struct frame_vector *described = describe(symboliser, module, frame);
	FOREACH (part, *described)
		VECTOR_ADD(frames, *part);
}

static void symbolise_thread(struct symboliser *symboliser, struct thread *thread)
{
	_cleanup_(vector_done) struct frame_vector frames = {0};
	_cleanup_(freep) int *new_index = xcalloc(thread->frames.count + 1, sizeof(*new_index));
	for (size_t i = 0; i < thread->frames.count; i++) {
		add_described(symboliser, thread->frames.items[i], &frames);
		new_index[i] = (int)frames.count - 1;
	}
	FOREACH (held, thread->holds)
		if (held->frame >= 0 && (size_t)held->frame < thread->frames.count)
			held->frame = new_index[held->frame];
	ARENA_KEEP(&symboliser->report->arena, thread->frames, frames);
}

/* Frames are described once, so the crash's frame stays one of its thread's. */
static void symbolise_crash(struct symboliser *symboliser, struct crash *crash)
{
	_cleanup_(vector_done) struct frame_vector frames = {0};
	add_described(symboliser, crash->frame, &frames);
	if (frames.count)
		crash->frame = frames.items[0];
}

static void warn_of_missing_lines(struct symboliser *symboliser)
{
	struct report *report = symboliser->report;
	const char *list = NULL;
	size_t count = 0;
	for (size_t i = 0; i < symboliser->module_count && count <= MODULES_LISTED; i++) {
		const struct module *module = &symboliser->modules[i];
		if (module->wants_lines && !module->has_lines)
			list = arena_printf(&report->arena, "%s%s%.80s", list ?: "", list ? ", " : "",
			                    count++ < MODULES_LISTED ? path_basename(module->path)
			                                             : "and more");
	}
	if (list)
		report_warn(report,
		            NO_LINES_WARNING
		            "%s; jhang explain --debug-dir=DIR takes debug files or unstripped copies",
		            list);
}

static void forget_missing_lines(struct report *report)
{
	size_t kept = 0;
	FOREACH (warning, report->capture.warnings)
		if (!starts_with(*warning, NO_LINES_WARNING))
			report->capture.warnings.items[kept++] = *warning;
	report->capture.warnings.count = kept;
}

bool symbolise_report(struct report *report, const struct crash_log *log,
                      const struct symbol_options *options, const struct view *view)
{
	_cleanup_(symboliser_done) struct symboliser symboliser = {report, log, options, view};
	if (log)
		recover_callers(log, file_of, &symboliser);
	FOREACH (thread, report->threads)
		symbolise_thread(&symboliser, thread);
	FOREACH (finding, report->findings)
		if (finding->crash && finding->crash->frame)
			symbolise_crash(&symboliser, finding->crash);

	if (log || symboliser.gained || options->debug_dirs.count || options->sysroot ||
	    options->debuginfod) {
		forget_missing_lines(report);
		warn_of_missing_lines(&symboliser);
	}
	return symboliser.gained;
}
