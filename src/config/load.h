/* Finds and reads the files of the configuration. */
#pragma once

#include "base/log.h"
#include "config/config.h"

/* Reads `path`, or with NULL the system's file, and its drop-ins. Fails only if `path` cannot be read. */
int config_load(struct config *config, const char *path, struct error *error);
