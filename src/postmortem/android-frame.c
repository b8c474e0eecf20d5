#include "postmortem/android-frame.h"

#include "base/text.h"
#include "model/origin.h"
#include "postmortem/scan.h"

/* "Foo::bar(int)+12", or "com.acme.Engine.query+12" in a dex file or in compiled Java code */
static void parse_function(struct arena *arena, const char *text, struct frame *frame,
                           struct android_symbol *symbol)
{
	uint64_t distance = 0;
	const char *number = scan_past_last(text, "+"), *end = scan_decimal(number, &distance);
	const char *name = streq(end, "") ? copy_span(arena, text, number - 1) : text;
	if (contains(name, ".") && !contains(name, "::") &&
	    (contains_any(frame->module, STRINGS("dalvik", "jit-", ".oat", "dex")) ||
	     ends_with(frame->module, ".jar") || ends_with(frame->module, ".apk")) &&
	    !contains(frame->module, ".so")) {
		frame->kind = FRAME_JAVA;
		frame->function = copy_until(arena, name, " ");
	} else {
		*symbol = (struct android_symbol){name, distance, streq(end, "")};
	}
}

/* "(offset 0x1000) (Foo::bar(int)+12) (BuildId: a4f781ac)" */
static void parse_details(struct arena *arena, const char *text, struct frame *frame,
                          struct android_symbol *symbol)
{
	for (const char *end; *(text = skip_spaces(text)) == '(' && (end = closing_parenthesis(text));
	     text = end + 1) {
		char *detail = copy_span(arena, text + 1, end);
		const char *id = starts_with(detail, "BuildId: ");
		if (id)
			frame->build_id = id[strspn(id, "0123456789abcdef")] ? NULL : id;
		else if (detail && !streq(detail, "deleted") &&
		         !starts_with_any(detail, STRINGS("offset 0x", "???")))
			parse_function(arena, detail, frame, symbol);
	}
}

enum code_origin android_origin(const struct frame *frame)
{
	if (frame->kind == FRAME_JAVA)
		return starts_with_any(frame->function, STRINGS("android.", "com.android.", "dalvik."))
		               ? ORIGIN_JDK
		               : java_origin(frame->function);
	if (starts_with(path_basename(frame->module), "libart.so"))
		return ORIGIN_VM;
	if (starts_with_any(frame->module,
	                    STRINGS("/apex/", "/system/lib", "/system/framework/", "/system/bin/app_")))
		return ORIGIN_SYSTEM;
	return module_origin(frame->module);
}

struct android_symbol android_frame_parse(struct arena *arena, uint64_t pc, const char *text,
                                          struct frame *frame)
{
	const char *details = strstr(text, " (") ?: strchr(text, '\0');
	const char *module = copy_span(arena, text, details);
	if (module && *module != '<') {
		*frame = (struct frame){.module = module, .offset = pc, .has_offset = true};
	} else {
		uint64_t base = 0;
		scan_hex(starts_with(module, "<anonymous:"), &base);
		*frame = (struct frame){.address = base + pc};
	}
	struct android_symbol symbol = {0};
	parse_details(arena, details, frame, &symbol);
	if (frame->kind == FRAME_JAVA)
		*frame = (struct frame){.kind = FRAME_JAVA, .function = frame->function};
	frame->origin = android_origin(frame);
	return frame->kind == FRAME_JAVA ? (struct android_symbol){0} : symbol;
}
