#include "postmortem/callers.h"

#include "arch/arch.h"
#include "base/log.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/origin.h"
#include "native/file-image.h"
#include "native/unwind.h"
#include "postmortem/evidence.h"

struct log_walk {
	const struct crash_log *log;
	struct unwinder *unwinder;
	struct memory_overlay stack; /* the words that the log has of it */
	struct registers registers;
	struct arena arena;
};

static void log_walk_done(struct log_walk *walk)
{
	unwinder_free(walk->unwinder);
	arena_done(&walk->arena);
}

static struct registers registers_at_fault(const struct crash *crash)
{
	struct registers registers = {0};
	FOREACH (named, crash->registers)
		for (enum cpu_register which = 0; which < CPU_REGISTERS; which++)
			if (streq(named->name, cpu_register_names[which]))
				register_set(&registers, which, named->value);
	return registers;
}

static bool give_up(const struct frame *frame, const char *why)
{
	log_debug("the log may lack the callers of %s: %s", FRAME_LABEL(frame), why);
	return false;
}

static bool step_by_table(struct log_walk *walk, const struct elf_file *file, const struct frame *frame)
{
	if (!file || elf_file_is_debug_only(file))
		return give_up(frame, "its library, which has the unwind tables, was not found");
	struct file_image image = file_image_of(file);
	struct module module = {.end = image.end, .eh_frame_hdr = image.eh_frame_hdr};
	uint64_t address = frame->offset + evidence_bias(walk->log, file) - frame->return_address;
	struct unwind_rule rule =
		unwinder_find_rule(walk->unwinder, &image.memory, &module, address, &walk->arena);

	if (!rule.state)
		return give_up(frame, "no unwind table covers it");

	uint64_t sp = walk->registers.value[CPU_SP];
	int r = unwinder_step(walk->unwinder, &rule, &walk->stack.memory, &walk->registers);
	if (r < 0)
		return give_up(frame, "the log has too little of the stack, or lacks a register");
	return r > 0 && walk->registers.value[CPU_SP] > sp;
}

/* After a call through a bad pointer, the function that was called has done nothing. */
static bool step_from_nowhere(struct log_walk *walk)
{
	const struct crash *crash = walk->log->crash;
	return crash->has_fault_address && crash->fault_address == walk->registers.value[CPU_PC] &&
	       registers_undo_call(&walk->stack.memory, &walk->registers);
}

/* NULL outside the libraries' code: where Java made the call, or if the step went wrong. */
static const struct frame *caller_at(const struct crash_log *log, uint64_t address)
{
	const struct mapping *mapping = maps_find(&log->maps, address);
	if (!mapping || !mapping->executable || !starts_with(mapping->path, "/"))
		return NULL;
	while (mapping > log->maps.mappings.items && streq(mapping[-1].path, mapping->path))
		mapping--;
	if (mapping->file_offset)
		return NULL;
	struct frame frame = {
		.origin = module_origin(mapping->path),
		.module = utf8_repair_string(&log->report->arena, mapping->path),
		.offset = address - mapping->start,
		.has_offset = true,
		.return_address = true,
	};
	return arena_copy(&log->report->arena, &frame, 1, sizeof(frame));
}

static bool is_same_place(const struct frame *a, const struct frame *b)
{
	return a->offset == b->offset && streq(a->module, b->module);
}

static bool starts_at_fault(const struct crash_log *log)
{
	return log->crash && log->crash->frame &&
	       log->crash->frame == log->report->threads.items[0].frames.items[0];
}

bool can_unwind_log(const struct crash_log *log)
{
	return log->machine->elf_machine == CPU_ELF_MACHINE && log->stack.size;
}

bool recover_from_link_register(const struct crash_log *log)
{
	if (!starts_at_fault(log))
		return false;
	const struct crash *crash = log->crash;
	struct thread *thread = &log->report->threads.items[0];
	if (crash->frame->module || crash->frame->function || !crash->has_fault_address ||
	    crash->frame->address != crash->fault_address || log->report->capture.source != SOURCE_HS_ERR)
		return false;
	const struct frame *caller = NULL;
	FOREACH (named, crash->registers)
		if (streq(named->name, log->machine->link))
			caller = caller_at(log, named->value);
	const struct frame *logged = thread->frames.count > 1 ? thread->frames.items[1] : NULL;
	if (!caller || (logged && is_same_place(logged, caller)))
		return false;
	_cleanup_(vector_done) struct frame_vector frames = {0};
	FOREACH (frame, thread->frames) {
		VECTOR_ADD(&frames, *frame);
		if (frames.count == 1)
			VECTOR_ADD(&frames, caller);
	}
	ARENA_KEEP(&log->report->arena, thread->frames, frames);
	return true;
}

void recover_callers(const struct crash_log *log, file_finder *find_file, void *context)
{
	if (!starts_at_fault(log))
		return;
	if (!can_unwind_log(log)) {
		give_up(log->crash->frame, "it is from another CPU, or has no \"Top of Stack\"");
		return;
	}
	struct thread *thread = &log->report->threads.items[0];
	const struct frame **logged = thread->frames.items, **end = logged + thread->frames.count;
	_cleanup_(log_walk_done) struct log_walk walk = {
		.log = log,
		.unwinder = unwinder_new(),
		.stack = memory_overlay(NULL, log->stack.address, log->stack.bytes, log->stack.size),
		.registers = registers_at_fault(log->crash),
	};
	_cleanup_(vector_done) struct frame_vector frames = {0};

	const struct frame *frame = *VECTOR_ADD(&frames, *logged++);
	bool can_step = register_known(&walk.registers, CPU_SP) && register_known(&walk.registers, CPU_PC) &&
	                frame->kind == FRAME_NATIVE && (!frame->return_address || step_from_nowhere(&walk));
	while (can_step && frames.count < LOG_FRAMES_MAX) {
		can_step = frame->module ? step_by_table(&walk, find_file(context, frame), frame)
		                         : step_from_nowhere(&walk);
		frame = can_step ? caller_at(log, walk.registers.value[CPU_PC]) : NULL;
		if (!frame)
			break;
		if (logged < end && is_same_place(*logged, frame))
			frame = *logged++;
		VECTOR_ADD(&frames, frame);
	}
	while (logged < end)
		VECTOR_ADD(&frames, *logged++);
	ARENA_KEEP(&log->report->arena, thread->frames, frames);
}
