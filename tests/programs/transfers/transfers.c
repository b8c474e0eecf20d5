#include "scene.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/sendfile.h>

/* The most that a pipe may hold without privilege. */
#define PIPE_SIZE (1 << 20)

static int source, copy, zeros, splice_pipe[2], drained_pipe[2];
static char *buffer;

static void *drain(void *unused)
{
	static char chunk[PIPE_SIZE];
	while (read(drained_pipe[0], chunk, sizeof chunk) > 0)
		continue;
	return NULL;
}

static void open_pipe(int ends[2])
{
	if (pipe(ends) < 0 || fcntl(ends[1], F_SETPIPE_SZ, PIPE_SIZE) < 0)
		abort();
}

static void prepare(size_t size)
{
	buffer = calloc(1, size);
	source = open("source", O_RDONLY);
	copy = open("copy", O_WRONLY);
	zeros = open("/dev/zero", O_RDONLY);
	open_pipe(splice_pipe);
	open_pipe(drained_pipe);
}

/* One call moves a pipe's worth at most. */
static ssize_t splice_through_pipe(size_t size)
{
	off64_t from = 0, to = 0;
	while ((size_t)to < size)
		if (splice(source, &from, splice_pipe[1], NULL, PIPE_SIZE, 0) != PIPE_SIZE ||
		    splice(splice_pipe[0], NULL, copy, &to, PIPE_SIZE, 0) != PIPE_SIZE)
			break;
	return to;
}

static ssize_t write_to_pipe(size_t size)
{
	static pthread_t reader;
	if (!reader)
		reader = start_thread("drain", drain, NULL);
	return write(drained_pipe[1], buffer, size);
}

static ssize_t transfer(const char *call, size_t size)
{
	lseek(source, 0, SEEK_SET);
	lseek(copy, 0, SEEK_SET);
	if (strcmp(call, "sendfile") == 0)
		return sendfile(copy, source, NULL, size);
	if (strcmp(call, "copy_file_range") == 0)
		return copy_file_range(source, NULL, copy, NULL, size, 0);
	if (strcmp(call, "splice") == 0)
		return splice_through_pipe(size);
	if (strcmp(call, "getrandom") == 0)
		return getrandom(buffer, size, 0);
	if (strcmp(call, "read") == 0)
		return read(zeros, buffer, size);
	if (strcmp(call, "write") == 0)
		return write_to_pipe(size);
	abort();
}

JNIEXPORT jlong JNICALL Java_Transfers_transfer(JNIEnv *env, jclass own_class, jstring name, jlong size)
{
	if (!buffer)
		prepare(size);
	const char *call = (*env)->GetStringUTFChars(env, name, NULL);
	ssize_t moved = transfer(call, size);
	(*env)->ReleaseStringUTFChars(env, name, call);
	return moved;
}
