/* A report as plain data. Everything it points to lives in its arena. Strings are valid UTF-8 but may hold
 * control characters, and NULL or 0 means unknown. */
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "base/vector.h"
#include "model/causes.h"
#include "model/placement.h"
#include "model/pool.h"
#include "model/wait.h"

#define REPORT_SCHEMA 1
#define UID_UNKNOWN ((uid_t)-1)

enum frame_kind {
	FRAME_NATIVE,
	FRAME_JAVA,
};

/* Whose code a frame runs. */
enum code_origin {
	ORIGIN_APPLICATION, /* the program and its third-party libraries */
	ORIGIN_SYSTEM,      /* the C and C++ runtimes, the loader, the vDSO, sanitizers */
	ORIGIN_JDK,         /* the JDK's classes and native libraries */
	ORIGIN_VM,          /* libjvm and its generated stubs: plumbing */
};

/* Threads share frames, so equal pointers mean equal frames; the reverse need not hold. */
struct frame {
	enum frame_kind kind;
	enum code_origin origin;
	const char *function;
	const char *module; /* a path as the target sees it */
	const char *build_id;
	const char *file;
	uint64_t offset;  /* in the module, as addr2line takes it */
	uint64_t address; /* only for native code that lies in no module */
	int line;
	bool has_offset;
	bool return_address; /* the offset is just after a call, as a crash log prints it */
	bool inlined;        /* into the frame that follows */
	bool native_method;  /* a Java method declared native */
	bool signal_return;  /* the frames before it are a signal handler, the next is where the signal struck
	                      */
};

/* Threads may share one, so it is never changed in place. */
struct frame_list {
	const struct frame **items; /* innermost first */
	size_t count;
};

/* Equal for threads that share a list, and only for those. */
static inline uint64_t frame_list_key(const struct frame_list *list)
{
	return hash_mix(hash_mix(HASH_START, (uintptr_t)list->items), list->count);
}

/* A contended Java monitor that a thread holds. */
struct held_monitor {
	const char *object;
	uint64_t address; /* as in the wait of those who want it */
	int frame;        /* an index into the thread's frames, or -1 */
};

enum thread_role {
	ROLE_NATIVE, /* unknown to the JVM */
	ROLE_JAVA,
	ROLE_VM, /* HotSpot's own: collectors, compilers, the VM thread, the launcher */
};

/* The state of a virtual thread that has no carrier. Its tid is negative. */
#define STATE_UNMOUNTED "unmounted"

struct thread {
	pid_t tid;
	const char *name;
	const char *virtual_thread; /* the name of the one it carries */
	const char *pool;           /* the name of the one that it works for */
	enum thread_role role;
	const char *state;      /* the kernel's: "running", "sleeping", "uninterruptible", "stopped" */
	const char *java_state; /* as jstack prints it: "RUNNABLE", "WAITING (parking)" */
	uint64_t java_id;
	uint64_t cpu_us; /* all that it has had so far */
	/* Of a history of saved dumps: through how many of the latest it did not move. 0 if it is only in the
	 * last. */
	unsigned still_dumps;
	int priority;
	bool daemon;
	const struct wait *wait; /* NULL while it runs */
	struct frame_list frames;
	struct {
		struct held_monitor *items;
		size_t count;
	} holds;
	const char *stack_note; /* why frames are missing or uncertain */
	/* Only between a cut to a size limit and the JSON reader, which fills in what was left out. */
	pid_t same_stack_as;
	bool same_wait; /* as that thread's */
};

/* In rising order of gravity. */
enum finding_kind {
	FINDING_STALL,
	FINDING_ABANDONED,
	FINDING_DEADLOCK,
	FINDING_CRASH,
};

enum progress {
	PROGRESS_UNKNOWN, /* anything but a stall */
	PROGRESS_NONE,
	PROGRESS_SPINNING,
	PROGRESS_WORKING,
	PROGRESS_STARVED, /* ready to run, and given no CPU */
};

/* Whether a stall may end by itself: its thread is only slow, or only short of a CPU. */
static inline bool progress_may_resume(enum progress progress)
{
	return progress == PROGRESS_WORKING || progress == PROGRESS_STARVED;
}

struct named_register {
	const char *name;
	uint64_t value;
};

struct crash {
	const char *signal; /* "SIGSEGV"; NULL for a failed check in the VM */
	const char *code;   /* "SEGV_MAPERR" */
	uint64_t fault_address;
	bool has_fault_address;
	const char *reason;             /* an abort message, a failed check, an uncaught exception */
	const struct frame *frame;      /* where it struck */
	const struct frame *java_frame; /* the Java call that led there */
	struct {
		struct named_register *items; /* lower-case names */
		size_t count;
	} registers;
	const char *log_file, *core_file;
	/* What only an hs_err log tells. */
	const char *compiled_method; /* "com.acme.Engine::put", if a compiler crashed on it */
	const char *emulator;        /* "QEMU" */
	const char *other_system;    /* "windows"; NULL for Linux */
};

/* Where to look next. It is no proof. */
struct lead {
	const char *summary;
	struct tid_list threads;
};

struct finding {
	enum finding_kind kind;
	const char *summary;
	enum cause_kind cause;
	/* Not stored: a thread in it would be in a stall even if neither its cause nor any library were
	 * known. */
	bool has_plain_stall;
	struct tid_list threads; /* a cycle is in order: each waits for the next */
	struct tid_list blocked;
	uint64_t duration_us;
	unsigned count; /* how many equal crashes it stands for, if more than one */
	const char *fingerprint;
	enum progress progress;
	const char *ignore_rule; /* the configuration line that would silence a stall */
	const char *advice;
	struct {
		struct lead *items;
		size_t count;
	} leads;
	struct crash *crash;
};

/* Something that deserves a look, and may be healthy. */
struct note {
	enum cause_kind cause;
	const char *summary;
	struct tid_list threads;
};

/* A pool or a queue, as it was last read. model/pool.h says what each figure counts. */
struct pool_figures {
	enum pool_kind kind;
	const char *type, *name;
	uint64_t size, limit, busy, queued;
	uint64_t waiting; /* the threads that wait for an object or for room */
};

/* What ran out of memory. */
enum oom_scope {
	OOM_SCOPE_UNKNOWN,
	OOM_SCOPE_CGROUP,
	OOM_SCOPE_MACHINE,
};

/* A kill by the kernel for memory. The report's one finding is then a crash by SIGKILL. */
struct oom {
	bool probable; /* the kernel counted such a kill just then, but did not name its victim */
	enum oom_scope scope;
	uint64_t limit, resident;              /* bytes; the lowest limit of its cgroup and those above */
	uint64_t resident_age_us, heap_age_us; /* how long before the end each was read */
};

/* The end of a hang. Its report has the id of the one that told of the hang, and no findings. */
struct recovered {
	const char *fingerprint, *summary;
};

struct process_info {
	pid_t pid;
	uid_t uid;
	const char *exe, *main_class, *jvm_name, *jvm_version, *libc, *unit;
	struct placement place;
	uint64_t heap_used, heap_max; /* bytes */
};

enum report_source {
	SOURCE_LIVE,
	SOURCE_CORE,
	SOURCE_HS_ERR,
	SOURCE_TOMBSTONE,
	SOURCE_EXIT, /* only the way that the process ended */
	SOURCE_THREAD_DUMP,
};

struct capture_info {
	enum report_source source;
	uint64_t window_us, duration_us, longest_pause_us;
	unsigned threads_stopped; /* with ptrace */
	unsigned threads_sampled; /* with perf events, as they ran */
	unsigned threads_omitted; /* dropped to fit a size limit */
	bool partial;             /* something was not understood, so "nothing found" is no clean bill */
	VECTOR(const char *) warnings;
	unsigned dumps;      /* how many saved thread dumps it is made from */
	const char *file;    /* that held the last of them; NULL for standard input */
	const char *history; /* what stood still over those, and what moved */
};

struct report {
	struct arena arena;
	const char *id;
	uint64_t time_us; /* since the epoch */
	struct process_info process;
	struct capture_info capture;
	VECTOR(struct finding) findings; /* gravest first */
	struct oom *oom;
	struct recovered *recovered;
	VECTOR(struct note) notes;
	struct {
		struct pool_figures *items; /* those that something waits for come first */
		size_t count;
	} pools;
	VECTOR(struct thread) threads;
};

/* An empty report with a fresh id and the time now. */
struct report *report_new(void);
void report_free(struct report *report);
DEFINE_CLEANUP(struct report *, report_free)

/* Adds a warning, once. */
void report_warn(struct report *report, const char *format, ...) _printf_(2, 3);
/* The same, for something that may hide a hang: it also marks the report as partial. */
#define report_warn_partial(report, ...) ((report)->capture.partial = true, report_warn(report, __VA_ARGS__))

struct thread *report_thread(const struct report *report, pid_t tid);
/* Those at fault and those that are blocked. The caller frees it. */
struct tid_set report_threads_in_findings(const struct report *report);
bool frame_equal(const struct frame *a, const struct frame *b);
/* The function, else "module+0xoffset", else the address. The text may lie in `buffer`. */
const char *frame_label(const struct frame *frame, char buffer[static 320]);
#define FRAME_LABEL(frame) frame_label(frame, (char[320]){0})

enum exit_status {
	EXIT_NOTHING_FOUND = 0,
	EXIT_CANNOT_INSPECT = 1,
	EXIT_USAGE = 2,
	EXIT_STALL = 3,
	EXIT_GRAVE = 4,
};
enum exit_status report_exit_status(const struct report *report);
