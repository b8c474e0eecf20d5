/* What a report says first, as a list of passages that the text and the HTML each set in their own way. */
#pragma once

#include "report/phrases.h"

enum tone {
	TONE_GOOD,
	TONE_CAUTION,
	TONE_GRAVE,
};

/* Threads that wait for the same thing. */
struct wait_line {
	const struct thread *first;
	const char *who, *activity;
	const char *relation, *owner; /* "" and NULL if there is none */
};

enum passage_kind {
	PASSAGE_GAP,      /* an empty line */
	PASSAGE_HEADLINE, /* opens a finding: the label is "DEADLOCK", and the text the rest of that line */
	PASSAGE_SUMMARY,
	PASSAGE_CULPRITS, /* wait lines; the text, if any, counts the threads that they leave out */
	PASSAGE_BLOCKED,  /* the same, under a label */
	PASSAGE_FACT,     /* to be copied, so best kept on one line */
	PASSAGE_PROSE,
	PASSAGE_ADVICE,
	PASSAGE_RULE,   /* a line for jhang.conf */
	PASSAGE_ALSO,   /* a finding in one line */
	PASSAGE_NOTICE, /* a note or a warning */
	PASSAGE_REST,   /* counts what a limit left out */
};

struct passage {
	enum passage_kind kind;
	const char *label, *text;
	enum tone tone;                 /* of a headline */
	const struct tid_list *threads; /* those that it is about, or NULL */
	struct {
		struct wait_line *items;
		size_t count;
	} lines;
};
VECTOR_TYPE(passages, struct passage);

/* How much the format has room for. --all lifts the limits. */
struct verdict_room {
	size_t findings_in_full, findings, culprit_lines, blocked_lines, notes, warnings, prose_length;
	bool general_advice; /* for a finding that has none of its own */
};

/* The caller frees the vector; all else lives in the outline's arena. */
struct passages verdict_passages(struct outline *outline, const struct verdict_room *room);
