/* The threads that an hs_err log names. */
#pragma once

#include "model/report.h"

/* Takes the text after the thread's address. */
void hs_err_parse_thread(struct arena *arena, const char *text, struct thread *thread);
/* Adds the thread if the line is one of the list. For the one that crashed, it fills in a missing name. */
void hs_err_parse_listed_thread(struct report *report, const char *line);
