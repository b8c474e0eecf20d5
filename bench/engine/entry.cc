// Passes a thread from unit to unit along its route, and blocks it at the end.
#include <cstdlib>
#include <jni.h>
#include <unistd.h>
#include <vector>

static std::vector<void (*)(const char *)> units;

void add_unit(void (*enter)(const char *))
{
	units.push_back(enter);
}

void go_on(const char *route)
{
	while (!*route)
		pause();
	char *rest;
	auto enter = units.at(strtoul(route, &rest, 10));
	enter(rest + (*rest == ','));
}

extern "C" JNIEXPORT void Java_Main_follow(JNIEnv *env, jclass, jstring route)
{
	go_on(env->GetStringUTFChars(route, nullptr));
}
