/* A Java dump and a native one of the same process, made into one by their thread ids. */
#pragma once

#include "postmortem/dumps/judge/history.h"

/* Gives the last dump of each Java history the native frames and threads of the history that fits it. */
void histories_join(struct histories *histories, struct dump_set *set);
