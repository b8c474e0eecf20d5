#include "scene.h"

#ifdef __aarch64__
#define ILLEGAL_INSTRUCTION "udf 0"
#else
#define ILLEGAL_INSTRUCTION "ud2"
#endif

NATIVE(first)
{
	__asm__ volatile(ILLEGAL_INSTRUCTION); // @fault
}
