#include "report/json-schema.h"

#include <stddef.h>

/* Each table defines RECORD as the struct that it describes. */
#define FIELD(member, type, ...)                                             \
	{                                                                    \
#member, FIELD_##type, offsetof(RECORD, member), __VA_ARGS__ \
	}

// clang-format off
#define RECORD struct report
const struct field report_fields[] = {
	FIELD(id, STRING),
	{"time", FIELD_TIME, offsetof(RECORD, time_us)},
	{0},
};
#undef RECORD

#define RECORD struct process_info
const struct field process_fields[] = {
	FIELD(pid, INT),
	FIELD(uid, INDEX),
	FIELD(exe, STRING),
	FIELD(main_class, STRING),
	FIELD(jvm_name, STRING),
	FIELD(jvm_version, STRING),
	FIELD(libc, STRING),
	FIELD(unit, STRING),
	{"host", FIELD_STRING, offsetof(RECORD, place.host)},
	{"container", FIELD_STRING, offsetof(RECORD, place.container)},
	{"pod", FIELD_STRING, offsetof(RECORD, place.pod)},
	{"namespace", FIELD_STRING, offsetof(RECORD, place.namespace)},
	FIELD(heap_used, U64),
	FIELD(heap_max, U64),
	{0},
};
#undef RECORD

#define RECORD struct capture_info
const struct field capture_fields[] = {
	FIELD(source, ENUM, .names = &report_source_names),
	FIELD(window_us, U64, .always = true),
	FIELD(duration_us, U64, .always = true),
	FIELD(longest_pause_us, U64, .always = true),
	FIELD(threads_stopped, INT, .always = true),
	FIELD(threads_sampled, INT),
	FIELD(threads_omitted, INT),
	FIELD(partial, BOOL, .always = true),
	FIELD(dumps, INT),
	FIELD(file, STRING),
	FIELD(history, STRING),
	{0},
};
#undef RECORD

#define RECORD struct finding
const struct field finding_fields[] = {
	FIELD(kind, ENUM, .always = true, .names = &finding_kind_names),
	FIELD(cause, ENUM, .names = &cause_kind_names),
	FIELD(summary, STRING),
	FIELD(duration_us, U64, .always = true),
	FIELD(count, INT),
	FIELD(fingerprint, STRING),
	FIELD(progress, ENUM, .names = &progress_names),
	FIELD(ignore_rule, STRING),
	FIELD(advice, STRING),
	{0},
};
#undef RECORD

#define RECORD struct lead
const struct field lead_fields[] = {
	FIELD(summary, STRING),
	{0},
};
#undef RECORD

#define RECORD struct note
const struct field note_fields[] = {
	FIELD(cause, ENUM, .always = true, .names = &cause_kind_names),
	FIELD(summary, STRING),
	{0},
};
#undef RECORD

#define RECORD struct pool_figures
const struct field pool_fields[] = {
	FIELD(kind, ENUM, .always = true, .names = &pool_kind_names),
	FIELD(type, STRING),
	FIELD(name, STRING),
	FIELD(size, U64, .always = true),
	FIELD(limit, U64),
	FIELD(busy, U64, .always = true),
	FIELD(queued, U64, .always = true),
	FIELD(waiting, U64, .always = true),
	{0},
};
#undef RECORD

#define RECORD struct crash
const struct field crash_fields[] = {
	FIELD(signal, STRING, .always = true),
	FIELD(code, STRING, .always = true),
	FIELD(fault_address, ADDRESS, .always = true, .flag_offset = offsetof(RECORD, has_fault_address)),
	FIELD(reason, STRING),
	FIELD(log_file, STRING),
	FIELD(core_file, STRING),
	FIELD(compiled_method, STRING),
	FIELD(emulator, STRING),
	FIELD(other_system, STRING),
	{0},
};
#undef RECORD

#define RECORD struct oom
const struct field oom_fields[] = {
	FIELD(probable, BOOL, .always = true),
	FIELD(scope, ENUM, .names = &oom_scope_names),
	FIELD(limit, U64),
	FIELD(resident, U64),
	FIELD(resident_age_us, U64),
	FIELD(heap_age_us, U64),
	{0},
};
#undef RECORD

#define RECORD struct recovered
const struct field recovered_fields[] = {
	FIELD(fingerprint, STRING, .always = true),
	FIELD(summary, STRING, .always = true),
	{0},
};
#undef RECORD

#define RECORD struct thread
const struct field thread_fields[] = {
	FIELD(tid, TID, .always = true),
	FIELD(name, STRING, .always = true),
	FIELD(virtual_thread, STRING),
	FIELD(role, ENUM, .names = &thread_role_names),
	FIELD(state, STRING),
	FIELD(java_state, STRING),
	FIELD(java_id, U64),
	FIELD(cpu_us, U64),
	FIELD(pool, STRING),
	FIELD(still_dumps, INT),
	FIELD(priority, INT),
	FIELD(daemon, BOOL),
	FIELD(stack_note, STRING),
	FIELD(same_stack_as, TID),
	{0},
};

const struct field bare_thread_fields[] = {
	FIELD(tid, TID, .always = true),
	FIELD(name, STRING),
	FIELD(virtual_thread, STRING),
	FIELD(same_stack_as, TID),
	{0},
};
#undef RECORD

#define RECORD struct wait
const struct field wait_fields[] = {
	FIELD(kind, ENUM, .always = true, .names = &wait_kind_names),
	FIELD(object, STRING),
	FIELD(module, STRING),
	FIELD(address, ADDRESS),
	FIELD(owner, TID),
	FIELD(detail, STRING),
	FIELD(owner_state, ENUM, .names = &owner_state_names),
	FIELD(owner_pid, INT),
	FIELD(owner_name, STRING),
	FIELD(inferred, BOOL, .always = true),
	FIELD(timed, BOOL, .always = true),
	{0},
};
#undef RECORD

#define RECORD struct held_monitor
const struct field held_monitor_fields[] = {
	FIELD(object, STRING),
	FIELD(address, ADDRESS),
	FIELD(frame, INDEX),
	{0},
};
#undef RECORD

#define RECORD struct frame
const struct field frame_fields[] = {
	FIELD(kind, ENUM, .names = &frame_kind_names),
	FIELD(function, STRING),
	FIELD(module, STRING),
	FIELD(offset, ADDRESS, .flag_offset = offsetof(RECORD, has_offset)),
	FIELD(address, ADDRESS),
	FIELD(build_id, STRING),
	FIELD(file, STRING),
	FIELD(line, INT),
	FIELD(inlined, BOOL, .always = true),
	FIELD(origin, ENUM, .names = &code_origin_names),
	FIELD(return_address, BOOL),
	FIELD(native_method, BOOL),
	FIELD(signal_return, BOOL),
	{0},
};
#undef RECORD
// clang-format on
