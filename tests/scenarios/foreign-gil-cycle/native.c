/* It loads CPython by name, so that one build serves every version. */
#include <dlfcn.h>
#include <stdlib.h>

#include "scene.h"

static void *python;

#define PYTHON(name, type) ((__typeof__(type) *)dlsym(python, #name))

NATIVE(startPython)
{
	python = dlopen(getenv("LIBPYTHON"), RTLD_NOW | RTLD_GLOBAL);
	PYTHON(Py_InitializeEx, void(int))(0);
	PYTHON(PyEval_SaveThread, void *(void))();
}

JNIEXPORT void JNICALL Java_Main_runScript(JNIEnv *env, jclass main_class, jstring text)
{
	int state = PYTHON(PyGILState_Ensure, int(void))(); // @ensure
	PYTHON(PyRun_SimpleString, int(const char *))((*env)->GetStringUTFChars(env, text, NULL));
	PYTHON(PyGILState_Release, void(int))(state);
}

NATIVE(holdGilAndCallBack)
{
	int state = PYTHON(PyGILState_Ensure, int(void))();
	(*env)->CallStaticVoidMethod(env, main_class,
	                             (*env)->GetStaticMethodID(env, main_class, "calledFromPython", "()V"));
	PYTHON(PyGILState_Release, void(int))(state);
}
