#include "postmortem/hs-err-stack.h"

#include "base/text.h"
#include "base/utf8.h"
#include "model/origin.h"
#include "postmortem/scan.h"

/* "JavaCalls::call(JavaValue*)+0x2b0", and from JDK 20 maybe "  (javaCalls.cpp:415)" */
static void parse_symbol(const char *text, struct arena *arena, struct hs_err_frame *ret)
{
	const char *number = scan_past_last(text, "+0x");
	const char *rest = scan_hex(number, &ret->distance);
	if (rest)
		ret->symbol = copy_span(arena, text, number - strlen("+0x"));

	const char *file = scan_literal(rest ?: text, "("), *line = scan_past_last(file, ":");
	if (starts_with(scan_id(line, &ret->frame.line), ")"))
		ret->frame.file = path_basename(copy_span(arena, file, line - 1));
	else
		ret->frame.line = 0;
}

/* "[libfoo.so+0x1161]  update+0x11", or "0x00007f703fc1f161" */
static bool parse_native(const char *text, struct arena *arena, struct hs_err_frame *ret)
{
	const char *module = scan_literal(text, "[");
	if (!module)
		return scan_hex(scan_literal(text, "0x"), &ret->frame.address);
	for (const char *number = module; (number = scan_past(number, "+0x"));) {
		const char *rest = starts_with(scan_hex(number, &ret->frame.offset), "]");
		if (rest) {
			ret->frame.module = copy_span(arena, module, number - strlen("+0x"));
			ret->frame.has_offset = true;
			parse_symbol(rest, arena, ret);
			return ret->frame.module;
		}
	}
	return false;
}

/* "java.lang.Thread.run()V+19 java.base@25", or compiled, "Main.work(I)Z (9 bytes) @ 0x..." */
static bool parse_method(const char *text, struct arena *arena, struct hs_err_frame *ret)
{
	const char *signature = strchr(text, '('), *result = scan_past(signature, ")");
	if (!result || !*result || !strchr("VZBCSIJFDL[", *result) || !memchr(text, '.', signature - text))
		return false;
	ret->frame.kind = FRAME_JAVA;
	ret->frame.function = copy_span(arena, text, signature);
	ret->frame.origin = java_origin(ret->frame.function);
	ret->frame.native_method = contains(result, " (0 bytes)");
	if (!scan_decimal(starts_with(result + strcspn(result, "+ "), "+"), &ret->distance))
		ret->distance = DISTANCE_UNKNOWN;
	return true;
}

/* "1558% c2 " */
static const char *skip_compilation(const char *text)
{
	uint64_t id;
	const char *rest = scan_decimal(text, &id);
	if (!rest)
		return text;
	rest += strspn(rest, "% ");
	return starts_with_any(rest, STRINGS("c1 ", "c2 ", "C1 ", "C2 ", "jvmci ", "JVMCI "))
	               ? scan_past(rest, " ")
	               : rest;
}

/* "~StubRoutines::call_stub 0x00007f8c8bd38cc6" */
static bool parse_stub(const char *text, struct arena *arena, struct hs_err_frame *ret)
{
	const char *name = scan_literal(text, "~") ?: scan_literal(text, "blob");
	if (!name)
		return false;
	ret->frame.origin = ORIGIN_VM;
	if (scan_hex(scan_literal(name, "0x"), &ret->frame.address))
		return true;
	ret->frame.function = copy_span(arena, name, strstr(name, " 0x") ?: strchr(name, '\0'));
	return ret->frame.function;
}

bool hs_err_parse_frame(const char *line, struct arena *arena, struct hs_err_frames *frames)
{
	if (!line[0] || line[1] != ' ' || frames->count >= LOG_FRAMES_MAX)
		return false;
	const char *text = line + 2;
	struct hs_err_frame parsed = {0};
	bool understood = false;
	if (*line == 'C' || *line == 'V')
		understood = parse_native(text, arena, &parsed);
	else if (*line == 'j' || *line == 'J' || *line == 'A')
		understood = parse_method(skip_compilation(text), arena, &parsed);
	else if (*line == 'v')
		understood = parse_stub(text, arena, &parsed);
	if (understood)
		VECTOR_ADD(frames, parsed);
	return understood;
}

/* A frame has the name that the loader was given, such as libz.so.1, and the map the file's, libz.so.1.2.13.
 */
static const char *mapped_path(const struct maps *maps, const char *name)
{
	const char *exact = NULL, *versioned = NULL;
	FOREACH (mapping, maps->mappings) {
		const char *rest =
			mapping->executable ? starts_with(path_basename(mapping->path), name) : NULL;
		if (streq(rest, "") && exact && !streq(exact, mapping->path))
			return NULL;
		if (streq(rest, ""))
			exact = mapping->path;
		else if (starts_with(rest, "."))
			versioned = mapping->path;
	}
	return exact ?: versioned;
}

struct stack {
	struct crash_log *log;
	struct frame_vector frames;
	const char *top_name, *top_path; /* the pc settles which file the first frame is in */
	uint64_t pc;
};

static void place_in_module(struct stack *stack, struct frame *frame)
{
	const struct maps *maps = &stack->log->maps;
	/* After a jump to nowhere, newer JDKs start the stack at the caller. */
	frame->return_address =
		stack->frames.count || !stack->pc || (stack->pc - frame->offset) % MEMORY_PAGE;
	const struct mapping *at_pc = frame->return_address ? NULL : maps_find(maps, stack->pc);
	if (at_pc && starts_with(at_pc->path, "/")) {
		stack->top_name = frame->module;
		stack->top_path = at_pc->path;
	}
	const char *path =
		streq(frame->module, stack->top_name) ? stack->top_path : mapped_path(maps, frame->module);
	if (path)
		frame->module = utf8_repair_string(&stack->log->report->arena, path);
	frame->origin = module_origin(frame->module);
}

static void push(struct stack *stack, const struct hs_err_frame *parsed)
{
	struct frame *frame = arena_copy(&stack->log->report->arena, &parsed->frame, 1, sizeof(*frame));
	if (frame->module)
		place_in_module(stack, frame);
	crash_log_name_frame(stack->log, frame, parsed->symbol, parsed->distance);

	/* Only a native method calls code outside the VM, and it has no bytecode to be in the middle of. */
	const struct frame *callee =
		stack->frames.count ? stack->frames.items[stack->frames.count - 1] : NULL;
	if (frame->kind == FRAME_JAVA && !parsed->distance && callee && callee->kind == FRAME_NATIVE &&
	    callee->origin != ORIGIN_VM)
		frame->native_method = true;
	VECTOR_ADD(&stack->frames, frame);
}

static size_t find_method(const struct hs_err_frames *frames, size_t from, const struct frame *method)
{
	while (from < frames->count && !streq(frames->items[from].frame.function, method->function))
		from++;
	return from;
}

static void push_methods(struct stack *stack, const struct hs_err_frames *java, size_t from, size_t to)
{
	for (size_t i = from; i < to; i++)
		if (java->items[i].frame.kind == FRAME_JAVA)
			push(stack, &java->items[i]);
}

/* The native list has the Java frames too, as far as HotSpot could follow frame pointers. */
static void merge_lists(struct crash_log *log, const struct hs_err_frames *native,
                        const struct hs_err_frames *java, uint64_t pc)
{
	struct stack stack = {.log = log, .pc = pc};
	size_t next_java = 0;
	FOREACH (parsed, *native) {
		size_t match = parsed->frame.kind == FRAME_JAVA ? find_method(java, next_java, &parsed->frame)
		                                                : java->count;
		if (match < java->count) {
			push_methods(&stack, java, next_java, match);
			next_java = match + 1;
		}
		push(&stack, parsed);
	}

	struct thread *thread = &log->report->threads.items[0];
	size_t walked = stack.frames.count;
	push_methods(&stack, java, next_java, java->count);
	if (stack.frames.count > walked)
		thread->stack_note =
			"the JVM's walk of the native stack ended early, so native frames may be missing";
	ARENA_KEEP(&log->report->arena, thread->frames, stack.frames);
	free(stack.frames.items);
}

static void build_scanned_stack(struct crash_log *log, const struct hs_err_frames *java, pid_t tid)
{
	struct report *report = log->report;
	struct thread *thread = report_thread(report, tid);
	if (thread == report->threads.items)
		return;
	if (!thread)
		thread = VECTOR_ADD(&report->threads, (struct thread){.tid = tid, .role = ROLE_JAVA});
	struct stack stack = {.log = log};
	push_methods(&stack, java, 0, java->count);
	ARENA_KEEP(&report->arena, thread->frames, stack.frames);
	free(stack.frames.items);
	thread->stack_note =
		"the thread that crashed was scanning this stack; the log has only its Java frames";
}

static bool is_same_frame(const struct frame *a, const struct frame *b)
{
	return a->offset == b->offset && a->address == b->address && same_text(a->module, b->module) &&
	       same_text(a->function, b->function);
}

static bool is_elsewhere(const struct frame *frame, uint64_t pc)
{
	return frame->module && (pc - frame->offset) % MEMORY_PAGE;
}

static void insert(struct hs_err_frames *frames, size_t index, const struct hs_err_frame *frame)
{
	VECTOR_ADD(frames, *frame);
	memmove(frames->items + index + 1, frames->items + index,
	        (frames->count - 1 - index) * sizeof(*frame));
	frames->items[index] = *frame;
}

/* The header's frame and the list come from different walks, and the list may have been cut by hand. */
static void add_problematic(struct crash_log *log, struct hs_err_frames *native,
                            const struct hs_err_frame *problematic, uint64_t pc)
{
	struct hs_err_frame *first = native->count ? native->items : NULL;
	if (first && is_same_frame(&first->frame, &problematic->frame))
		return;
	bool first_is_bare_pc =
		first && !first->frame.module && !first->frame.function && first->frame.address == pc;
	bool jumped = is_elsewhere(&problematic->frame, pc) ||
	              (log->crash->has_fault_address && log->crash->fault_address == pc);
	if (first_is_bare_pc && !jumped) {
		*first = *problematic;
	} else if (first_is_bare_pc) {
		if (native->count < 2 || !is_same_frame(&first[1].frame, &problematic->frame))
			insert(native, 1, problematic);
	} else if (!first || log->crash->signal) {
		if (first)
			log->report->threads.items[0].stack_note = "frames may be missing after the first";
		insert(native, 0, problematic);
	}
}

static bool lacks_top(const struct crash_log *log, const struct hs_err_stacks *stacks, uint64_t pc)
{
	/* After a jump to nowhere the list starts at the caller. */
	bool jumped = !log->crash->has_fault_address || log->crash->fault_address == pc;
	return stacks->native_is_elided || (!jumped && is_elsewhere(&stacks->native.items[0].frame, pc));
}

void hs_err_build_stacks(struct crash_log *log, struct hs_err_stacks *stacks, uint64_t pc)
{
	if (stacks->retried.count > stacks->native.count) {
		free(stacks->native.items);
		stacks->native = TAKE(stacks->retried, (struct hs_err_frames){0});
	}
	if (stacks->problematic.count)
		add_problematic(log, &stacks->native, stacks->problematic.items, pc);
	merge_lists(log, &stacks->native, stacks->scanned_tid ? &(struct hs_err_frames){0} : &stacks->java,
	            pc);
	if (stacks->scanned_tid > 0)
		build_scanned_stack(log, &stacks->java, stacks->scanned_tid);

	if (!stacks->problematic.count && !(log->crash->signal && stacks->native.count))
		return;
	if (!stacks->problematic.count && lacks_top(log, stacks, pc))
		crash_log_lacks_top(log);
	else
		log->crash->frame = log->report->threads.items[0].frames.items[0];
}

void hs_err_stacks_done(struct hs_err_stacks *stacks)
{
	free(stacks->problematic.items);
	free(stacks->native.items);
	free(stacks->java.items);
	free(stacks->retried.items);
}
