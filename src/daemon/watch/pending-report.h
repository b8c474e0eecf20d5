/* A report on its way through the daemon, from the child that made it to Action=. */
#pragma once

#include "daemon/common/subject.h"
#include "daemon/watch/hangs.h"
#include "journal/kinds.h"

struct pending_report {
	struct subject subject;
	struct record_list hangs; /* those that it is the first to tell of */
	int report_fd;
	bool post_mortem, oom;
	bool stored; /* in the journal, on stdout or in the state directory: Action= may follow */
};
#define PENDING_REPORT_EMPTY ((struct pending_report){.report_fd = -1})

/* How a stage hands a report back to its caller, who takes over the list and the descriptor. */
typedef void pending_report_handler(void *context, struct pending_report pending);

/* The gravest, under which its entry is filed. */
static inline const struct finding_brief *pending_report_finding(const struct pending_report *pending)
{
	return &pending->hangs.items[0].finding;
}

/* As in JHANG_KIND. */
static inline const char *pending_report_kind(const struct pending_report *pending)
{
	return entry_kind_name(pending_report_finding(pending)->kind, pending->oom);
}

static inline void pending_report_done(struct pending_report *pending)
{
	free(pending->hangs.items);
	closep(&pending->report_fd);
}
