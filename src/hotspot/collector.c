#include "hotspot/collector.h"

bool collector_read(struct vm *vm, struct heap_reading *ret)
{
	return false;
}
