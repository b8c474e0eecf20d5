#include <future>

#include "scene.h"

static std::promise<int> loaded;

NATIVE(first)
{
	loaded.get_future().get(); // @get
}
