/* The guard of a static variable that is being initialised, in any C++ library. */
#pragma once

#include "locks/futex-wait.h"

futex_decoder cxx_static_guard;
