#include "analysis/crash.h"

#include <inttypes.h>

#include "analysis/crash-advice.h"
#include "analysis/fingerprint.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/utf8.h"

#define REASON_LENGTH_MAX 200

/* The code that handed the C library a bad pointer, or called abort(). */
static const struct frame *find_caller_of_system(const struct crashed_stack *stack)
{
	FOREACH (frame, *stack)
		if ((*frame)->origin != ORIGIN_SYSTEM)
			return (*frame)->kind == FRAME_NATIVE ? *frame : NULL;
	return NULL;
}

static void write_frame(FILE *out, const char *introduction, const struct frame *frame)
{
	fprintf(out, "%s%s", introduction, FRAME_LABEL(frame));
	if (frame->file && frame->line)
		fprintf(out, " (%s:%d)", frame->file, frame->line);
	else if (frame->function && frame->module)
		fprintf(out, " (%s)", path_basename(frame->module));
}

static void write_summary(FILE *out, const struct crash *crash, const struct crashed_stack *stack)
{
	fputs(crash->signal ?: "fatal error", out);
	if (crash->has_fault_address && !starts_with(crash->code, "SI_"))
		fprintf(out, " at 0x%" PRIx64, crash->fault_address);
	if (stack->thread && stack->thread->name)
		fprintf(out, " in \"%s\"", stack->thread->name);
	else if (stack->thread && stack->thread->tid)
		fprintf(out, " in thread %d", stack->thread->tid);

	const struct frame *caller = crash->frame ? find_caller_of_system(stack) : NULL;
	const struct frame *place = caller && streq(crash->signal, "SIGABRT") ? caller : crash->frame;
	if (place)
		write_frame(out, ", in ", place);
	if (caller && caller != place && caller != stack->items[0])
		write_frame(out, ", called from ", caller);
	else if (crash->java_frame && !(place && frame_equal(place, crash->java_frame)))
		write_frame(out, ", called from ", crash->java_frame);
	if (crash->compiled_method)
		fprintf(out, ", while compiling %s", crash->compiled_method);
	if (crash->reason)
		fprintf(out, ": %.*s", (int)MIN(strcspn(crash->reason, "\n"), REASON_LENGTH_MAX),
		        crash->reason);
}

static const char *summarise(struct arena *arena, const struct crash *crash,
                             const struct crashed_stack *stack)
{
	_cleanup_(freep) char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	if (!out)
		out_of_memory();
	write_summary(out, crash, stack);
	if (fclose(out) != 0)
		out_of_memory();
	return utf8_repair(arena, text, size);
}

static uint64_t hash_crash(const struct crash *crash, const struct crashed_stack *stack)
{
	uint64_t hash = hash_string(hash_string(HASH_START, "crash"), crash->signal);
	if (stack->thread)
		hash = hash_number(hash, fingerprint_stack(stack->thread, stack->first));

	/* The stack's hash leaves the platform out, but two crashes inside the JVM are not one bug. */
	FOREACH (frame, *stack) {
		if ((*frame)->inlined && (*frame)->kind == FRAME_NATIVE)
			continue;
		if (crash->frame && ((*frame)->origin == ORIGIN_VM || (*frame)->origin == ORIGIN_JDK))
			hash = hash_string(hash, FRAME_LABEL(*frame));
		break;
	}
	/* "Internal Error (safepoint.cpp:384)", without the details, which hold addresses and sizes. */
	if (!crash->signal && crash->reason)
		hash = hash_bytes(hash, crash->reason, strcspn(crash->reason, ")"));
	return hash;
}

const char *crash_fingerprint(struct report *report, const struct finding *finding)
{
	struct crashed_stack stack = crashed_stack(report, finding);
	return fingerprint_text(&report->arena, hash_crash(finding->crash, &stack));
}

void crash_describe(struct report *report, struct finding *finding)
{
	struct crash *crash = finding->crash;
	struct crashed_stack stack = crashed_stack(report, finding);
	crash->java_frame = crashed_java_caller(&stack, NULL) ?: crash->java_frame;
	finding->summary = summarise(&report->arena, crash, &stack);
	finding->advice = utf8_repair_string(&report->arena, crash_advice(report, crash, &stack));
	finding->fingerprint = crash_fingerprint(report, finding);
}
