#include "model/origin.h"

#include "base/text.h"

bool module_is_main_libc(const char *path)
{
	return starts_with_any(path_basename(path), STRINGS("libc.so", "libc-2.", "libc.musl", "ld-musl"));
}

bool module_is_libc(const char *path)
{
	return module_is_main_libc(path) ||
	       starts_with_any(path_basename(path),
	                       STRINGS("libpthread.so", "libpthread-2.", "libdl.so", "libdl-2.", "librt.so",
	                               "librt-2.", "ld-linux", "ld-2."));
}

bool module_is_openmp(const char *path)
{
	return starts_with_any(path_basename(path),
	                       STRINGS("libgomp.", "libgomp-", "libomp.", "libomp-", "libiomp"));
}

bool module_only_synchronises(const char *path)
{
	return module_is_openmp(path) ||
	       starts_with_any(path_basename(path), STRINGS("libabsl_", "libnsync"));
}

enum code_origin module_origin(const char *path)
{
	const char *name = path_basename(path);
	if (streq(name, "libjvm.so") || starts_with(name, "libj9"))
		return ORIGIN_VM;
	if (module_is_libc(path) ||
	    starts_with_any(name, STRINGS("libstdc++.so", "libc++.so", "libc++abi.so", "libgcc_s.so",
	                                  "libm.so", "libm-2.", "[vdso]", "libasan.so", "libtsan.so",
	                                  "libubsan.so", "libclang_rt.")))
		return ORIGIN_SYSTEM;
	if (equals_any(name,
	               STRINGS("java", "libjava.so", "libjli.so", "libjsig.so", "libnio.so", "libnet.so",
	                       "libzip.so", "libjimage.so", "libverify.so", "libextnet.so", "libsctp.so",
	                       "libmanagement.so", "libmanagement_ext.so", "libinstrument.so", "libjdwp.so",
	                       "libdt_socket.so", "libattach.so", "libawt.so", "libawt_xawt.so",
	                       "libsplashscreen.so", "libjsound.so", "libjvmcicompiler.so")))
		return ORIGIN_JDK;
	return ORIGIN_APPLICATION;
}

enum code_origin java_origin(const char *name)
{
	return starts_with_any(name, STRINGS("java.", "jdk.", "sun.")) ? ORIGIN_JDK : ORIGIN_APPLICATION;
}

bool function_looks_like_libc(const char *function, const char *file)
{
	return starts_with_any(file, STRINGS("../sysdeps/", "./nptl/", "../csu/")) ||
	       starts_with_any(function, STRINGS("__", "_IO_", "_dl_", "pthread_", "sem_", "lll_", "futex_",
	                                         "do_futex_", "epoll_")) ||
	       equals_any(function, STRINGS("start_thread", "clone", "clone3", "syscall", "nanosleep",
	                                    "clock_nanosleep", "usleep", "sleep", "poll", "ppoll", "select",
	                                    "accept", "connect", "read", "write", "recv", "recvfrom",
	                                    "recvmsg", "send", "waitpid", "wait4", "flock"));
}
