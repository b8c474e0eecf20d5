#include "crash-log.h"
#include "postmortem/hs-err.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_crash_logs(data, size, hs_err_starts_at);
}
