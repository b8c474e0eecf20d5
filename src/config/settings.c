#include "config/settings.h"

const struct settings default_settings = {
	.enabled = true,
	.interval_us = 5 * SEC,
	.threshold_us = 30 * SEC,
	.rate_burst = 3,
	.rate_interval_us = 15 * MINUTE,
	.exec_timeout_us = 30 * SEC,
	.abort_timeout_us = 30 * SEC,
};

void settings_done(struct settings *settings)
{
	free(settings->rules.items);
	*settings = (struct settings){0};
}
