/* What each thread waits for, and who holds it. */
#pragma once

#include "proc/sockets.h"
#include "stack/snapshot.h"

/* What the decoders find once and share, for one look at the process. */
struct wait_context {
	struct snapshot *snapshot;
	struct memory *memory; /* the target's recent memory */
	struct socket_names sockets;
	struct address_vector initialising; /* classes */
	bool initialising_listed;
	struct map monitor_owners; /* from a monitor to a struct wait */
	struct safepoint *safepoint;
	struct arena arena;
};

void wait_context_init(struct wait_context *context, struct snapshot *snapshot);
void wait_context_done(struct wait_context *context);

/* Sets the thread's wait. Some owners are found by their stacks, so walk those first. */
void wait_decode(struct wait_context *context, struct snapshot_thread *thread);

/* Gives each owner of a contended monitor its `holds`. Call it once, after every wait is known. */
void waits_mark_held_monitors(struct snapshot *snapshot);

/* The thread that runs the JVM's safepoint operations, or NULL. The snapshot must have a VM. */
struct snapshot_thread *waits_vm_thread(const struct snapshot *snapshot);
