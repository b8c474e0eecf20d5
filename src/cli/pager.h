/* Standard output: through a pager on a terminal, and checked at the end. */
#pragma once

#include "cli/options.h"

/* Call before printing. Starts the pager once, if stdout is a terminal and the options allow. */
void pager_open(const struct output_options *output);

/* Flushes stdout and waits for the pager. Returns a negative errno if output was lost, though a reader that
 * left early is no loss. main calls it. */
int pager_close(void);
