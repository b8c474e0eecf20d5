// The tests find lines by the comments that end them.
#include <cstdlib>
#include <cstring>
#include <jni.h>
#include <pthread.h>

namespace store
{
struct Shard {
	long id;
	volatile int count;

	__attribute__((always_inline)) void bump()
	{
		count = 1; // fault
	}
};

Shard *volatile shard;
pthread_mutex_t *volatile freed_lock = reinterpret_cast<pthread_mutex_t *>(0x100000000000);
void (*volatile unset_callback)();
volatile int zero;

__attribute__((noinline)) static void update(int times)
{
	shard->bump(); // inlined call
	zero = times + zero;
}

static void *update_in_thread(void *)
{
	update(zero);
	return nullptr;
}
} // namespace store

extern "C" JNIEXPORT void Java_Crasher_enter(JNIEnv *env, jclass owner, jstring how)
{
	env->CallStaticVoidMethod(owner, env->GetStaticMethodID(owner, "callback", "(Ljava/lang/String;)V"),
	                          how);
	store::zero = 0;
}

extern "C" JNIEXPORT void Java_Crasher_crash(JNIEnv *env, jclass, jstring text)
{
	const char *how = env->GetStringUTFChars(text, nullptr);
	pthread_t thread;
	void (*volatile lambda)() = [] { store::shard->bump(); }; // in lambda
	if (strcmp(how, "null") == 0)
		store::update(store::zero); // outer call
	else if (strcmp(how, "lock") == 0)
		pthread_mutex_lock(store::freed_lock); // lock call
	else if (strcmp(how, "jump") == 0)
		store::unset_callback(); // jump call
	else if (strcmp(how, "lambda") == 0)
		lambda();
	else if (strcmp(how, "divide") == 0)
		store::zero = how[0] / store::zero;
	else if (strcmp(how, "jni") == 0)
		env->GetArrayLength(nullptr);
	else if (pthread_create(&thread, nullptr, store::update_in_thread, nullptr) == 0)
		pthread_join(thread, nullptr);
	store::zero = 0;
}
