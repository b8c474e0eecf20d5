#include "scene.h"

NATIVE(train)
{
	for (volatile double loss = 1;;)
		loss = loss * 0.999 + 0.001;
}
