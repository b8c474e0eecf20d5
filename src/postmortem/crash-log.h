/* One crash as a log tells it: the report so far, and what the log knows about the binaries. */
#pragma once

#include "arch/machines.h"
#include "base/map.h"
#include "native/binary.h"
#include "postmortem/lines.h"
#include "proc/maps.h"

#define LOG_FRAMES_MAX 4096
#define LOG_THREADS_MAX 100000
#define LOG_REGISTERS_MAX 64
#define DISTANCE_UNKNOWN UINT64_MAX
#define REJOINED_WARNING \
	"the log's lines were wrapped, as by mail, and have been joined again; the original file is more reliable"

/* The log named a frame as "function+distance". */
struct named_offset {
	const char *module;
	uint64_t offset, distance;
};

struct hex_dump {
	uint64_t address;
	uint8_t bytes[1024];
	size_t size;
};

struct crash_log {
	struct report *report; /* the thread that crashed is its first */
	struct crash *crash;   /* NULL if the log turns out to record none */
	const struct machine *machine;
	struct maps maps;
	VECTOR(struct named_offset) names;
	struct hex_dump stack, code; /* from the stack pointer on, and around the fault */
	const char *code_module;
	uint64_t code_offset;
	bool has_far_name;
	struct map wrong_names; /* by their addresses; dropped once the fingerprint is taken */
};

/* Whether a log of another format starts at that line. */
typedef bool log_start_test(const char *line);

void crash_log_init(struct crash_log *log, enum report_source source);
void crash_log_done(struct crash_log *log);

void crash_log_add_register(struct crash_log *log, const char *name, size_t length, uint64_t value);
/* Takes an architecture as HotSpot or Android calls it. */
void crash_log_set_machine(struct crash_log *log, const char *name);
/* Sets the frame's function from a name as logs print it, mangled or not. */
void crash_log_name_frame(struct crash_log *log, struct frame *frame, const char *name, uint64_t distance);
/* Says that the stack of the thread that crashed does not begin where it crashed. */
void crash_log_lacks_top(struct crash_log *log);
/* Reads a time in strptime's format, if a zone follows that means the same everywhere. */
void crash_log_set_time(struct crash_log *log, const char *text, const char *format);
