/* What a function's name says of its job. */
#pragma once

#include "model/report.h"

/* Whether it releases or destroys an object: "engine_free", "Engine::~Engine()", "Engine.nativeDestroy". */
bool frame_releases_object(const struct frame *frame);
