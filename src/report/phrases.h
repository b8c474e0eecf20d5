/* The words that the formats for people share. Results live in the outline's arena and hold a target's
 * text as it is: whoever prints them escapes them. */
#pragma once

#include "report/outline.h"

/* The quoted name, with the tid if asked for or needed to tell it from another. */
const char *phrase_thread(struct outline *outline, const struct thread *thread, bool with_tid);

/* Names that differ only in their numbers become one: "pool-*" (64), "timer". At most `limit` of them. */
const char *phrase_names(struct outline *outline, struct thread_set threads, size_t limit);

/* One thread as phrase_thread has it, or how many there are and their names. */
const char *phrase_threads(struct outline *outline, struct thread_set threads, bool with_tid);

/* "mutex engine_lock (libengine.so)" */
const char *phrase_awaited(struct outline *outline, const struct wait *wait);

/* What threads with equal wait_hash do: "waits for mutex engine_lock (libengine.so)", "are running". NULL if
 * nothing is known. */
const char *phrase_activity(struct outline *outline, struct thread_set threads);
/* In a history of saved dumps: such as "moved" or "still in all 3 dumps". Else NULL. */
const char *phrase_motion(struct outline *outline, const struct thread *thread);

/* "held by", or "" for a join; "\"reporter\"", or NULL if there is no owner to tell of; and both as the end
 * of a sentence, or "". */
const char *phrase_relation(const struct wait *wait);
const char *phrase_owner(struct outline *outline, const struct wait *wait);
const char *phrase_ownership(struct outline *outline, const struct wait *wait);

/* The function, shortened unless options->all, and "engine.c:6", "libc.so.6" or "". */
const char *phrase_function(struct outline *outline, const struct frame *frame);
const char *phrase_location(struct outline *outline, const struct frame *frame);

/* "DEADLOCK", and what follows it on the first line. `finding` is NULL for a report that has none. */
const char *phrase_verdict_word(const struct report *report, const struct finding *finding);
const char *phrase_verdict_rest(struct outline *outline, const struct finding *finding);
/* The report's whole first line. */
const char *phrase_headline(struct outline *outline);

/* "4242 (com.acme.Server, JDK 17.0.15, shop.service)" */
const char *phrase_process(struct arena *arena, const struct process_info *process);
/* "RECOVERED in ..." */
const char *phrase_recovery(struct arena *arena, const struct process_info *process, const char *summary);
