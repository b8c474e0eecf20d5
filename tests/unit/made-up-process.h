/* Threads that follow a script, sampled and analysed as an inspection would. */
#pragma once

#include "analysis/detectors/list.h"
#include "analysis/findings.h"
#include "analysis/focus.h"
#include "base/text.h"
#include "base/timespan.h"
#include "model/origin.h"

#define LOOKS 10
#define WINDOW SEC

struct actor {
	struct thread thread;
	struct observed observed;
	struct thread_age age;
	struct sample now;
	struct sample step; /* what each look adds to the counters and the place */
	const struct frame *frames[8];
};

struct play {
	struct actor actors[40];
	size_t count;
	struct rule_list rules;
	struct pool pools[4];
	size_t pool_count;
	struct analysis analysis;
	struct report *report;
	unsigned looks;
};

static inline void play_done(struct play *play)
{
	free(play->rules.items);
	pool_histories_done(&play->analysis.pools);
	free(play->analysis.threads.items);
	report_free(play->report);
}

#define PLAY(name) \
	_cleanup_(play_done) struct play name = {.analysis.detectors = all_detectors, .report = report_new()}

static inline struct frame *add_caller(struct play *play, struct actor *actor, const char *module,
                                       const char *function)
{
	struct frame *frame = ARENA_NEW(&play->report->arena, struct frame);
	*frame = (struct frame){module ? FRAME_NATIVE : FRAME_JAVA,
	                        module ? module_origin(module) : java_origin(function), function, module};
	actor->frames[actor->thread.frames.count++] = frame;
	return frame;
}

/* A running Java thread that gets no CPU, in a native function. Tids count from 1. */
static inline struct actor *add_actor(struct play *play, const char *name, const char *function)
{
	struct actor *actor = &play->actors[play->count++];
	actor->thread =
		(struct thread){(pid_t)play->count, name, .role = ROLE_JAVA, .frames = {actor->frames}};
	actor->observed = (struct observed){&actor->thread, .confirmation = 1};
	actor->now = (struct sample){
		.runs = 100, .cpu_ns = 5000, .io_bytes = 700, .has_io = true, .place = {1000, 1}};
	add_caller(play, actor, "/app/libengine.so", function);
	VECTOR_ADD(&play->analysis.threads, &actor->observed);
	return actor;
}

/* `owner` may be NULL. */
static inline struct wait *wait_for(struct actor *actor, enum wait_kind kind, uint64_t address,
                                    const struct actor *owner)
{
	actor->now.waits = true;
	actor->now.lock_identity = address;
	actor->now.wait =
		(struct wait){kind, .address = address, .owner_state = owner ? OWNER_THREAD : OWNER_UNKNOWN,
	                      .owner = owner ? owner->thread.tid : 0};
	return &actor->now.wait;
}

static inline struct actor *add_waiter(struct play *play, const char *name, enum wait_kind kind,
                                       uint64_t address, const struct actor *owner)
{
	struct actor *actor = add_actor(play, name, name);
	wait_for(actor, kind, address, owner);
	return actor;
}

static inline void burn_cpu(struct actor *actor)
{
	actor->step.runs = 3;
	actor->step.cpu_ns = 1000 * WINDOW / LOOKS;
}

static inline void set_age(struct actor *actor, uint64_t still_us, uint64_t asleep_us)
{
	actor->age = (struct thread_age){actor->thread.tid, still_us, asleep_us, still_us};
	actor->observed.age = &actor->age;
}

static inline void take_look(struct play *play)
{
	for (struct actor *actor = play->actors; actor < play->actors + play->count; actor++) {
		struct sample *now = &actor->now;
		now->time_us = HOUR + play->looks * WINDOW / LOOKS;
		now->runs += actor->step.runs;
		now->cpu_ns += actor->step.cpu_ns;
		now->queued_ns += actor->step.queued_ns;
		now->io_bytes += actor->step.io_bytes;
		now->place.here += actor->step.place.here;
		now->frames = actor->frames;
		now->frame_count = actor->thread.frames.count;
		activity_add(&actor->observed.activity, now);
		actor->thread.wait = now->waits ? &now->wait : NULL;
	}
	pool_histories_add(&play->analysis.pools, &(struct pool_vector){play->pools, play->pool_count},
	                   HOUR + play->looks * WINDOW / LOOKS, play->analysis.standstills);
	play->analysis.report = play->report;
	play->analysis.rules = &play->rules;
	play->analysis.window_start_us = play->looks++ ? HOUR + 1 : 0;
}

static inline size_t conclude(struct play *play)
{
	for (size_t i = 0; i < play->count; i++)
		VECTOR_ADD(&play->report->threads, play->actors[i].thread);
	analysis_conclude(&play->analysis);
	return play->report->findings.count;
}

/* Takes the looks that are left of the window. Returns the number of findings. */
static inline size_t run_window(struct play *play)
{
	while (play->looks <= LOOKS)
		take_look(play);
	return conclude(play);
}

static inline const char *names_of(struct report *report, const struct tid_list *tids)
{
	const char *text = "";
	FOREACH (tid, *tids)
		text = arena_printf(&report->arena, "%s %s", text, report_thread(report, *tid)->name);
	return text;
}

/* The findings after a window, as in "deadlock a b < blocked; stall/none c". */
static inline const char *verdict(struct play *play)
{
	static const char *const kinds[] = {"stall", "abandoned", "deadlock", "crash"};
	static const char *const progress[] = {"", "/none", "/spinning", "/working", "/starved"};
	struct report *report = play->report;
	const char *text = "";
	run_window(play);
	FOREACH (finding, report->findings)
		text = arena_printf(&report->arena, "%s%s%s%s%s%s%s", text, *text ? "; " : "",
		                    kinds[finding->kind], progress[finding->progress],
		                    names_of(report, &finding->threads), finding->blocked.count ? " <" : "",
		                    names_of(report, &finding->blocked));
	return text;
}

#define assert_verdict(play, wanted) assert_string_equal(verdict(play), wanted)
