/* HotSpot's own section on deadlocks. Its verdict is not used. But without -l, only it names the owners of
 * java.util.concurrent locks, and it is often all that a bug report quotes. */
#pragma once

#include "postmortem/dumps/dump.h"

struct section_entry {
	struct dump_thread listed;
	size_t cycle; /* the index of the first entry under the same heading */
	struct dump_thread *thread;
};

/* A zeroed one is empty. */
struct jvm_section {
	VECTOR(struct section_entry) entries;
	size_t cycle, stacks_read;
	bool has_stacks; /* the entries under this heading are done, and their stacks follow */
};

bool jvm_section_starts_at(const char *line);
bool jvm_section_ends_at(const char *line);
void jvm_section_start(struct jvm_section *section);

/* Returns false if the line is not the section's own. If a thread's stack follows, `ret_stack_of` is set to
 * that thread, which stays valid until the next line that is. */
bool jvm_section_parse(struct jvm_section *section, struct dump_set *set, const char *line,
                       struct dump_thread **ret_stack_of);

/* Gives the dump's threads their owners, adds those that it lacks, and leaves the section empty. */
void jvm_section_apply(struct jvm_section *section, struct dump_set *set, struct dump *dump);
