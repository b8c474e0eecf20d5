#include "scene.h"

NATIVE(first)
{
	__builtin_trap(); // @fault
}
