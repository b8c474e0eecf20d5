#include "postmortem/dumps/read/native-frame.h"

#include "base/hash.h"
#include "base/text.h"
#include "hotspot/functions.h"
#include "model/origin.h"
#include "native/symbol.h"
#include "postmortem/android-frame.h"
#include "postmortem/dumps/native-waits.h"
#include "postmortem/scan.h"

const char *skip_frame_number(const char *line)
{
	const char *rest = scan_decimal(starts_with(line, "#"), &(uint64_t){0});
	return starts_with(rest, " ") ? skip_spaces(rest) : NULL;
}

/* gdb sets the arguments off with a space, which a C++ name can have inside its own brackets. */
static const char *find_arguments(const char *name)
{
	int depth = 0;
	for (const char *at = name; *at; at++) {
		if (depth <= 0 && starts_with(at, " ("))
			return at;
		depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
	}
	return strstr(name, " (");
}

static void set_function(struct arena *arena, struct frame *frame, const char *name, const char *end)
{
	const char *version = memchr(name, '@', end - name);
	const char *plain = copy_span(arena, name, version ?: end);
	if (plain && !streq(plain, "??"))
		frame->function = demangle(arena, plain);
}

/* "file.c:12", to which eu-stack adds a column. */
static void set_source(struct arena *arena, struct frame *frame, const char *text)
{
	if (scan_id(scan_past(text, ":"), &frame->line))
		frame->file = copy_until(arena, text, ":");
}

/* "lock_engine (env=0x7f00) at native.c:7", "?? () from /lib/libc.so.6" */
static bool parse_gdb(struct arena *arena, const char *text, struct frame *frame)
{
	const char *arguments = find_arguments(text);
	if (!arguments)
		return false;
	set_function(arena, frame, text, arguments);
	frame->module = copy_until(arena, scan_past_last(arguments, ") from "), "");
	if (!frame->module)
		set_source(arena, frame, scan_past_last(arguments, ") at "));
	return true;
}

/* "- 1 lock_engine - /opt/libnative.so at native.c:7:2", of which any part may be missing */
static void parse_eu_stack(struct arena *arena, const char *text, struct frame *frame)
{
	text = scan_literal(text, "- 1") ?: text;
	const char *source = strstr(text, " at "), *module = strstr(text, " - "),
		   *end = source ?: strchr(text, 0);
	set_function(arena, frame, text, module ?: end);
	if (module)
		frame->module = copy_span(arena, module + strlen(" - "), end);
	set_source(arena, frame, starts_with(source, " at "));
}

static enum code_origin guess_origin(const struct frame *frame)
{
	if (frame->module)
		return module_origin(frame->module);
	if (vm_function_is_well_known(frame->function))
		return ORIGIN_VM;
	return function_looks_like_libc(frame->function, frame->file) ? ORIGIN_SYSTEM : ORIGIN_APPLICATION;
}

static bool parse(struct arena *arena, const char *text, struct frame *frame)
{
	uint64_t pc;
	const char *after_pc = scan_hex(starts_with(text, "pc "), &pc);
	if (after_pc) {
		struct android_symbol symbol = android_frame_parse(arena, pc, after_pc, frame);
		if (symbol.name)
			frame->function = demangle(arena, symbol.name);
		return true;
	}

	const char *rest = scan_hex(starts_with(text, "0x"), &frame->address);
	if (starts_with(text, "<signal handler called>")) {
		*frame = (struct frame){.origin = ORIGIN_SYSTEM,
		                        .function = "<signal handler called>",
		                        .signal_return = true};
		return true;
	}
	if (rest && !starts_with(rest, " in "))
		parse_eu_stack(arena, rest, frame);
	else if (!parse_gdb(arena, starts_with(rest, " in ") ?: text, frame))
		return false;
	frame->origin = guess_origin(frame);
	if (frame->function || frame->module)
		frame->address = 0;
	return true;
}

/* "mutex=mutex@entry=0x7f7e1fc28040 <engine_lock>", "threadid=140179677378240" */
static void parse_awaited(struct dump_set *set, const char *line, const char *argument, struct dump_lock *ret)
{
	const char *value = scan_past(strchr(line, '('), argument);
	const char *entry = starts_with(value ? value + strcspn(value, "@,) ") : NULL, "@entry=");
	value = entry ?: value;
	uint64_t id;
	const char *rest = starts_with(value, "0x") ? scan_hex(value, &id) : scan_decimal(value, &id);
	const char *symbol = starts_with(rest, " <");
	if (rest)
		*ret = (struct dump_lock){id,
		                          symbol ? dump_set_text(set, symbol, strchr(symbol, '>')) : NULL};
}

const struct frame *native_frame_parse(struct dump_set *set, const char *line, struct dump_lock *awaited)
{
	const char *text = skip_frame_number(line);
	if (!text)
		return NULL;
	uint64_t key = hash_string(hash_number(HASH_START, FRAME_NATIVE), text);
	struct frame *frame = map_get(&set->native_frames, key), parsed = {0};
	if (!frame) {
		if (!parse(&set->arena, text, &parsed))
			return NULL;
		frame = arena_copy(&set->arena, &parsed, 1, sizeof(parsed));
		map_put(&set->native_frames, key, frame);
	}
	const struct native_wait *wait = native_wait_in(frame);
	if (wait && wait->argument)
		parse_awaited(set, line, wait->argument, awaited);
	return frame;
}

static bool is_unplaced(const struct frame *frame)
{
	return frame->origin == ORIGIN_APPLICATION && !frame->module;
}

static const struct frame *as_vm_frame(struct dump_set *set, const struct frame *frame)
{
	struct frame *copy;
	if (!MAP_RECALL(&set->native_frames, (uintptr_t)frame, copy)) {
		*copy = *frame;
		copy->origin = ORIGIN_VM;
	}
	return copy;
}

/* Whether a library can be its caller. */
static bool is_way_into_vm(const struct frame *frame)
{
	return starts_with_any(frame->function, STRINGS("JVM_", "jni_", "JNI_"));
}

void native_frames_find_vm(struct dump_set *set, struct thread *thread)
{
	/* Other threads may share the list. */
	size_t count = thread->frames.count;
	const struct frame **frames = arena_copy(&set->arena, thread->frames.items, count, sizeof(*frames));
	thread->frames.items = frames;

	/* A library is called from generated code, which has no names, and so never by one of HotSpot's own
	 * functions. */
	bool inside = false, has_vm = false;
	for (size_t i = count; i-- > 0;) {
		if (inside && is_unplaced(frames[i]))
			frames[i] = as_vm_frame(set, frames[i]);
		inside = frames[i]->origin == ORIGIN_VM && frames[i]->function;
	}
	inside = false;
	for (size_t i = 0; i < count; i++) {
		bool is_generated = !frames[i]->function && has_vm;
		if ((inside || is_generated) && is_unplaced(frames[i]))
			frames[i] = as_vm_frame(set, frames[i]);
		inside = frames[i]->origin == ORIGIN_VM && frames[i]->function && !is_way_into_vm(frames[i]);
		has_vm |= frames[i]->origin == ORIGIN_VM || starts_with(frames[i]->function, "Java_");
	}
}
