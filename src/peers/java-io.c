#include "peers/java-io.h"

#include "hotspot/heap.h"

#define WRAPPERS_MAX 16
#define BUFFERED_OUTPUT "java.io.BufferedOutputStream"

/* Each of these fields leads one step closer to a FileDescriptor. */
static const struct {
	const char *class, *field;
} wrappers[] = {
	{"java.io.FileInputStream", "fd"},
	{"java.io.FilterInputStream", "in"},
	{"java.io.BufferedReader", "in"},
	{"java.io.FilterReader", "in"},
	{"java.io.InputStreamReader", "sd"},
	{"sun.nio.cs.StreamDecoder", "in"},
	{"java.util.Scanner", "source"},

	{"java.io.FileOutputStream", "fd"},
	{"java.io.FilterOutputStream", "out"},
	{"java.io.BufferedWriter", "out"},
	{"java.io.PrintWriter", "out"},
	{"java.io.OutputStreamWriter", "se"},
	{"sun.nio.cs.StreamEncoder", "out"},

	{"java.net.SocketImpl", "fd"},
	{"sun.nio.ch.SocketChannelImpl", "fd"},
	{"sun.nio.ch.SourceChannelImpl", "fd"},
	{"sun.nio.ch.SinkChannelImpl", "fd"},
	{"sun.nio.ch.ServerSocketChannelImpl", "fd"},
	{"sun.nio.ch.ServerSocketAdaptor", "ssc"},
	{"java.net.ServerSocket", "impl"},
};

static uint64_t unwrap(struct vm *vm, uint64_t object)
{
	for (size_t i = 0; i < ELEMENTS(wrappers); i++) {
		uint64_t inner = object_reference(vm, object, wrappers[i].class, wrappers[i].field);
		if (inner)
			return inner;
	}
	return 0;
}

int java_descriptor(struct vm *vm, uint64_t object)
{
	for (int depth = 0; object && depth < WRAPPERS_MAX; depth++, object = unwrap(vm, object)) {
		uint64_t field = object_field(vm, object, "java.io.FileDescriptor", "fd");
		int32_t fd;
		if (field)
			return memory_read(vm->recent, field, &fd, sizeof(fd)) < 0 ? -1 : MAX(fd, -1);
	}
	return -1;
}

static const char *process_class(const struct vm *vm)
{
	return vm->major == 8 ? "java.lang.UNIXProcess" : "java.lang.ProcessImpl";
}

pid_t java_process_pid(struct vm *vm, uint64_t object)
{
	pid_t pid = (pid_t)object_number(vm, object, process_class(vm), "pid", 4);
	return MAX(pid, 0);
}

enum input_state java_process_input(struct vm *vm, uint64_t process)
{
	uint64_t stream = object_reference(vm, process, process_class(vm), "stdin");
	uint64_t buffer = object_reference(vm, stream, BUFFERED_OUTPUT, "buf");
	if (!buffer)
		return INPUT_UNKNOWN;
	if (object_number(vm, stream, BUFFERED_OUTPUT, "count", 4))
		return INPUT_UNFLUSHED;
	/* A flush leaves the bytes in the buffer. */
	return array_int(vm, buffer, 0) ? INPUT_SENT : INPUT_UNUSED;
}
