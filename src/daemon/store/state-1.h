/* The first version of the state file, which knew no container, pod or cause. */
#pragma once

#include "daemon/common/subject.h"
#include "daemon/watch/hangs.h"

/* Returns false if the bytes are no such file. */
bool state_1_parse(const void *data, size_t size, struct subject *ret_subject,
                   struct hang_record *ret_record);
