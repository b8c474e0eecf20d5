/* Which entries of HotSpot's tables jhang needs, and what is lost without them. */
#pragma once

#include "hotspot/tables.h"
#include "model/report.h"

/* Entries that have had many names. */
#define REFERENCES_BASE "CompressedOops::_base|CompressedOops::_narrow_oop._base|Universe::_narrow_oop._base"
#define REFERENCES_SHIFT \
	"CompressedOops::_shift|CompressedOops::_narrow_oop._shift|Universe::_narrow_oop._shift"
#define CLASSES_BASE \
	"CompressedKlassPointers::_base|CompressedKlassPointers::_narrow_klass._base|Universe::_narrow_klass._base"
#define CLASSES_SHIFT \
	"CompressedKlassPointers::_shift|CompressedKlassPointers::_narrow_klass._shift|Universe::_narrow_klass._shift"
#define DEOPTIMISATION_HANDLER \
	"nmethod::_deopt_handler_entry_offset|nmethod::_deopt_handler_offset|nmethod::_deoptimize_offset"
#define DEOPTIMISATION_HANDLER_OF_HANDLES "nmethod::_deopt_mh_handler_offset|nmethod::_deoptimize_mh_offset"
#define G1_REGION_BOTTOM "G1HeapRegion::_bottom|HeapRegion::_bottom|Space::_bottom"
#define G1_REGION_TOP \
	"G1HeapRegion::_top|HeapRegion::_top|G1ContiguousSpace::_top|G1OffsetTableContigSpace::_top"

/* Reading through a missing entry gives 0. Where that could mislead, the reader first asks for its loss. */
enum vm_loss {
	LOSS_THREADS,
	LOSS_THREAD_STATES,
	LOSS_THREAD_OBJECTS,
	LOSS_OBJECTS,
	LOSS_FRAMES,
	LOSS_COMPILED_FRAMES,
	LOSS_DEOPTIMISED_FRAMES,
	LOSS_FRAMES_PAST_CALLBACK,
	LOSS_LINES,
	LOSS_VARIABLES,
	LOSS_STATICS,
	LOSS_MONITOR_WAITS,
	LOSS_MONITOR_OBJECTS,
	LOSS_MONITOR_OWNERS,
	LOSS_CLASS_INIT,
	LOSS_JNI_CRITICAL,
	LOSS_VIRTUAL_THREADS,
	LOSS_POOLS,
	LOSS_HEAP_SIZE,
	LOSS_COLLECTOR_WORK,
	LOSS_IDENTITY,
	VM_LOSSES
};

#define NATIVE_ONLY "Java names, frames and locks are missing, and only native locks were checked"

/* What decides which entries a JVM should have. */
struct vm_kind {
	int major;
	bool compact_headers;
	bool serial, parallel, g1, shenandoah, generational_zgc, older_zgc;
};

/* Where a JavaThread counts its JNI critical regions, or VM_ABSENT. */
uint64_t vm_critical_depth_offset(const struct vm_tables *tables, int major);

/* Marks each loss, and has the report name it and the entries that it is due to. */
void vm_needs_check(const struct vm_tables *tables, const struct vm_kind *kind, struct report *report,
                    bool lost[static VM_LOSSES]);
