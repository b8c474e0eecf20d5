#include "analysis/crash-stack.h"

#include "analysis/crash-names.h"
#include "base/text.h"

struct crashed_stack crashed_stack(const struct report *report, const struct finding *finding)
{
	const struct crash *crash = finding->crash;
	const struct thread *thread =
		finding->threads.count ? report_thread(report, finding->threads.items[0]) : NULL;
	enum report_source source = report->capture.source;
	bool lacks_top =
		crash->signal && !crash->frame && (source == SOURCE_HS_ERR || source == SOURCE_TOMBSTONE);
	for (size_t i = 0; thread && i < thread->frames.count; i++)
		if (!crash->frame || frame_equal(thread->frames.items[i], crash->frame))
			return (struct crashed_stack){thread, i, thread->frames.items + i,
			                              thread->frames.count - i, lacks_top};
	return (struct crashed_stack){thread, 0, &crash->frame, crash->frame != NULL, lacks_top};
}

bool frame_is_in_vm(const struct frame *frame)
{
	return frame->origin == ORIGIN_VM || equals_any(frame->module, STRINGS("jvm.dll", "libjvm.dylib"));
}

static bool is_applications(const struct frame *frame)
{
	return frame->kind == FRAME_NATIVE && frame->origin == ORIGIN_APPLICATION && frame->module;
}

static size_t count_leading(const struct crashed_stack *stack)
{
	if (stack->lacks_top)
		return 0;
	size_t count = 0;
	/* Code that the VM called, Java code above all, is not what the VM's frames below it were doing. */
	while (count < stack->count && stack->items[count]->kind != FRAME_JAVA &&
	       (!is_applications(stack->items[count]) || stack->items[count]->inlined))
		count++;
	return MIN(count + 1, stack->count);
}

const char *crashed_in_function(const struct crashed_stack *stack, const char *const *prefixes)
{
	for (size_t i = 0, leading = count_leading(stack); i < leading; i++)
		if (starts_with_any(stack->items[i]->function, prefixes))
			return stack->items[i]->function;
	return NULL;
}

const char *crashed_in_lock(const struct crashed_stack *stack)
{
	const char *call = crashed_in_function(
		stack, STRINGS("pthread_mutex_", "__pthread_mutex_", "___pthread_mutex_", "pthread_rwlock_",
	                       "pthread_spin_", "pthread_cond_", "std::mutex::", "std::_Sp_counted_base"));
	for (size_t i = 0, leading = count_leading(stack); !call && i < leading; i++)
		if (contains_any(stack->items[i]->function,
		                 STRINGS("::Lock(", "::lock(", "::Unlock(", "::unlock(")))
			call = stack->items[i]->function;
	return call;
}

/* The JNI function or native method by which Java entered the code that crashed. */
static const struct frame *find_entry(const struct crashed_stack *stack)
{
	FOREACH (frame, *stack) {
		if ((*frame)->kind == FRAME_JAVA)
			return (*frame)->native_method ? *frame : NULL;
		if (starts_with((*frame)->function, "Java_"))
			return *frame;
	}
	return NULL;
}

const struct frame *crashed_in_release(const struct crashed_stack *stack)
{
	const struct frame *found = NULL;
	for (size_t i = 0, leading = count_leading(stack); i < leading; i++) {
		const struct frame *frame = stack->items[i];
		if (frame->kind == FRAME_NATIVE && !frame_is_in_vm(frame) && frame_releases_object(frame))
			found = frame;
	}
	if (stack->lacks_top || (found && is_applications(found)))
		return found;
	/* A stripped library names none of its own functions, but the method that Java called has a name. */
	const struct frame *entry = find_entry(stack);
	return entry && frame_releases_object(entry) ? entry : found;
}

bool crashed_in_compiler(const struct crashed_stack *stack)
{
	/* An agent's callback can run on a compiler's thread. */
	if (stack->count && is_applications(stack->items[0]) && !frame_is_in_vm(stack->items[0]))
		return false;
	const struct frame *java = crashed_java_caller(stack, NULL);
	/* The kernel cuts the name short. */
	return stack->thread && contains(stack->thread->name, "CompilerThre") &&
	       !(java && java->origin == ORIGIN_APPLICATION);
}

bool crashed_in_jar(const struct crashed_stack *stack)
{
	/* From JDK 9 on, ZipFile is plain Java. */
	if (!stack->count || stack->items[0]->kind == FRAME_JAVA)
		return false;
	return crashed_in_function(stack,
	                           STRINGS("ZIP_GetEntry", "ZIP_GetNextEntry", "ZIP_FindEntry", "ZIP_Read",
	                                   "ZIP_Put_In_Cache", "ZIP_Open", "ClassPathZipEntry::open_")) ||
	       (crashed_through_module(stack, STRINGS("libzip.")) &&
	        crashed_in_function(stack,
	                            STRINGS("java.util.zip.ZipFile.get", "java.util.zip.ZipFile.read",
	                                    "java.util.zip.ZipFile.open", "Java_java_util_zip_ZipFile_get",
	                                    "java.util.jar.JarFile.getMetaInfEntryNames")));
}

static bool is_in_linker(const struct frame *frame)
{
	const char *file = path_basename(frame->module);
	return starts_with_any(file, STRINGS("ld-linux", "ld-2.", "ld-musl")) ||
	       equals_any(file, STRINGS("linker", "linker64"));
}

static bool calls_constructors(const struct frame *frame)
{
	return is_in_linker(frame) &&
	       contains_any(frame->function, STRINGS("call_init", "_dl_init", "do_init_fini",
	                                             "call_constructors", "CallConstructors"));
}

/* One that replaces the C library's is called by the linker and the JVM too. */
static bool is_allocator(const struct frame *frame)
{
	return equals_any(frame->function, STRINGS("malloc", "calloc", "realloc", "free")) ||
	       starts_with_any(path_basename(frame->module),
	                       STRINGS("libjemalloc", "libtcmalloc", "libmimalloc"));
}

/* What is known of the library whose frame this is, by what called it. */
static struct library_load load_of(const struct crashed_stack *stack, size_t index)
{
	const struct frame *frame = stack->items[index];
	size_t caller = index + 1;
	if (caller == stack->count || !is_in_linker(stack->items[caller]))
		return (struct library_load){is_allocator(frame) ? NULL : frame->module};
	/* A stripped linker does not say why it called. */
	bool is_constructor = !stack->items[caller]->function && !is_allocator(frame);
	for (; caller < stack->count && is_in_linker(stack->items[caller]); caller++)
		is_constructor |= calls_constructors(stack->items[caller]);
	return is_constructor ? (struct library_load){frame->module, "a constructor"}
	                      : (struct library_load){0};
}

/* The linker's own functions are mostly nameless, and it runs destructors too, so dlopen counts as well. */
static bool loads_library(const struct frame *frame)
{
	const char *name = frame->function;
	if (frame->kind == FRAME_JAVA)
		return starts_with_any(name, STRINGS("jdk.internal.loader.NativeLibraries.load",
		                                     "jdk.internal.loader.RawNativeLibraries.load",
		                                     "java.lang.ClassLoader$NativeLibrary.load",
		                                     "java.lang.Runtime.nativeLoad"));
	if (calls_constructors(frame) || (is_in_linker(frame) && contains(name, "do_dlopen")))
		return true;
	return !is_applications(frame) &&
	       starts_with_any(name,
	                       STRINGS("dlopen", "__dlopen", "___dlopen", "_dl_open", "android_dlopen_ext",
	                               "JVM_LoadLibrary", "art::JavaVMExt::LoadNativeLibrary"));
}

bool crashed_in_load(const struct crashed_stack *stack, struct library_load *ret)
{
	struct library_load load = {0};
	bool in_allocator = false;
	for (size_t i = 0; i < stack->count; i++) {
		const struct frame *frame = stack->items[i];
		bool is_on_load = starts_with(frame->function, "JNI_OnLoad");
		if (is_on_load)
			load = (struct library_load){frame->module, "JNI_OnLoad"};
		if (is_on_load || loads_library(frame)) {
			*ret = load;
			return load.module || !in_allocator;
		}
		if (frame->kind == FRAME_JAVA)
			break;
		if (is_applications(frame) && !is_in_linker(frame)) {
			load = load_of(stack, i);
			in_allocator = is_allocator(frame);
		}
	}
	return false;
}

const struct frame *crashed_java_caller(const struct crashed_stack *stack, const struct frame *callee)
{
	const struct frame *innermost = NULL;
	FOREACH (frame, *stack) {
		if (callee) {
			callee = *frame == callee ? NULL : callee;
			continue;
		}
		if ((*frame)->kind != FRAME_JAVA)
			continue;
		if ((*frame)->origin == ORIGIN_APPLICATION)
			return *frame;
		innermost = innermost ?: *frame;
	}
	return innermost;
}

bool crashed_through_module(const struct crashed_stack *stack, const char *const *prefixes)
{
	FOREACH (frame, *stack)
		if (starts_with_any(path_basename((*frame)->module), prefixes))
			return true;
	return false;
}
