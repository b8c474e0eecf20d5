#include "inspect/stop-risk.h"

/* The user time that a thread must add with no kernel time, in ticks of 10 ms. One tick can be rounding. */
#define CALM_TICKS 2
/* The same for a thread that was seen in a transfer, or has spent this share of its life in the kernel. */
#define LONG_CALM_TICKS 20
#define KERNEL_PERCENT 5

void stop_risk_note(struct stop_risk *risk, const struct thread_copy *copy)
{
	if (!TAKE(risk->seen, true) || copy->transfers || copy->times.kernel != risk->calm_since.kernel)
		risk->calm_since = copy->times;
	risk->has_transferred |= copy->transfers;
	risk->user_ticks = copy->times.user;
}

bool stop_risk_is_low(const struct stop_risk *risk)
{
	uint64_t kernel = risk->calm_since.kernel;
	bool uses_kernel =
		risk->has_transferred || 100 * kernel > KERNEL_PERCENT * (kernel + risk->user_ticks);
	return risk->user_ticks >= risk->calm_since.user + (uses_kernel ? LONG_CALM_TICKS : CALM_TICKS);
}
