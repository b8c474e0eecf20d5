#include "crash-log.h"
#include "postmortem/tombstone.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_crash_logs(data, size, tombstone_starts_at);
}
