#include "inspect/backlog.h"

struct backlog *backlog_begin(struct looker *looker)
{
	return NULL;
}

void backlog_end(struct looker *looker, struct backlog *backlog)
{
}
