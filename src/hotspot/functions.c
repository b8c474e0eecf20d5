#include "hotspot/functions.h"

#include "base/text.h"

const char *const vm_functions_reporting_error[] = {
	"_ZN7VMError14report_and_die",
	"_ZN7VMError6report",
	NULL,
};

const char *const vm_functions_suspending[] = {
	"_ZN10JavaThread17java_suspend_self",
	"_ZN14HandshakeState15do_self_suspend",
	"_ZN29ThreadSelfSuspensionHandshake",
	"_ZN36ThreadSelfSuspensionHandshakeClosure",
	NULL,
};

const char *const vm_functions_blocking_for_safepoint[] = {
	"_ZN20SafepointSynchronize5block",
	NULL,
};

const char *const vm_functions_awaiting_operation[] = {
	"_ZN8VMThread7execute",
	"_ZN8VMThread19wait_until_executed",
	NULL,
};

const char *const vm_functions_taking_own_lock[] = {
	"_ZN5Mutex4lock", "_ZN5Mutex14lock_contended", "_ZN7Monitor4lock", "_ZN7Monitor5ILock", NULL,
};

const char *const vm_functions_handshaking[] = {
	"_ZN9Handshake7execute",
	"_ZN22VM_HandshakeAllThreads4doit",
	"_ZN21VM_HandshakeOneThread4doit",
	NULL,
};

const char *const vm_functions_awaiting_critical_regions[] = {
	"_ZN8GCLocker17stall_until_clear", "_ZN9GC_locker17stall_until_clear", "_ZN8GCLocker5block",
	"_ZN8GCLocker8jni_lock",           "_ZN9GC_locker8jni_lock",           "_ZN8GCLocker10enter_slow",
	"_ZN12ZJNICritical5block",         "_ZN12ZJNICritical11enter_inner",   NULL,
};

const char *const vm_functions_awaiting_zgc[] = {
	"_ZN14ZPageAllocator16alloc_page_stall",
	"_ZN14XPageAllocator16alloc_page_stall",
	"_ZN12ZDriverMajor7collect",
	"_ZN7ZDriver7collect",
	"_ZN7XDriver7collect",
	NULL,
};

const struct vm_error_cause vm_error_causes[] = {
	{"_Z25report_java_out_of_memory", "OutOfMemory encountered"},
	{"_Z23report_vm_out_of_memory", "Out of Memory Error"},
	{NULL, "Internal Error"},
};

bool vm_function_exits(const char *mangled)
{
	return equals_any(mangled, STRINGS("JVM_Halt", "_Z11before_exitP10JavaThread",
	                                   "_Z11before_exitP10JavaThreadb"));
}

bool vm_function_passes_on_error(const char *name)
{
	return starts_with(name, "report_");
}

bool vm_function_waits_for_java(const char *name)
{
	return starts_with_any(name, STRINGS("Parker::park", "ObjectMonitor::", "JVM_Sleep",
	                                     "JVM_MonitorWait", "Unsafe_Park"));
}

bool vm_function_is_well_known(const char *name)
{
	return vm_function_waits_for_java(name) ||
	       starts_with_any(name, STRINGS("os::Platform", "os::sleep", "PlatformEvent::",
	                                     "PlatformMonitor::", "PosixSemaphore::", "JavaThread::",
	                                     "JavaCalls::", "JVM_", "JLI_", "jni_", "thread_native_entry",
	                                     "java_start", "JavaMain", "ThreadJavaMain"));
}

bool vm_library_is_debug_agent(const char *path)
{
	return ends_with(path, "/libjdwp.so");
}
