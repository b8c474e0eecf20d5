#include "journal/kinds.h"

#include "base/text.h"
#include "model/names.h"

/* Published in the catalog and in users' queries: these never change. */
const struct entry_kind entry_kinds[] = {
	{"deadlock", "80c2173e2dac42b39869a8c8c6b7624d"}, {"abandoned", "69475ccf8555455eb199789e7fea7899"},
	{"crash", "1ecb08eadee94996a625e75b34738719"},    {"oom", "a873cb2dfa874ccf9da17fd0f509fdae"},
	{"stall", "7d94d8246c9b4a44a212fda842a428e0"},    {"recovered", "711860025ad94c37811010cbabc8679f"},
	{"dump", "3548e7f5e4f449e2aadc43eeb975f59b"},     {0},
};

const char *entry_kind_name(enum finding_kind gravest, bool is_oom)
{
	return is_oom ? KIND_OOM : name_of(&finding_kind_names, gravest);
}

const char *entry_message_id(const char *name)
{
	const struct entry_kind *kind = entry_kinds;
	while (kind->name && !streq(kind->name, name))
		kind++;
	return kind->message_id;
}
