#include "hotspot/stream.h"

#define LINE_ENTRIES_MAX 65536

static uint8_t next_byte(struct vm_stream *stream)
{
	uint8_t byte = 0;
	stream->failed = stream->failed || memory_read(stream->memory, stream->at++, &byte, 1) < 0;
	return byte;
}

uint32_t vm_stream_next(struct vm_stream *stream)
{
	const uint8_t continued = 192;
	uint32_t sum = 0;
	for (unsigned position = 0; position < 5; position++) {
		uint8_t byte = next_byte(stream);
		sum += (byte - stream->excluded) << 6 * position;
		if (byte < continued)
			break;
	}
	return stream->failed ? 0 : sum;
}

static int32_t next_signed(struct vm_stream *stream)
{
	uint32_t zigzag = vm_stream_next(stream);
	return (int32_t)(zigzag >> 1 ^ -(zigzag & 1));
}

int vm_stream_find_line(struct vm_stream *stream, int bci)
{
	const uint8_t escape = 0xff;
	int64_t start = 0, line = 0, best_start = -1, best_line = 0;
	uint8_t byte;
	for (int i = 0; i < LINE_ENTRIES_MAX && (byte = next_byte(stream)); i++) {
		start += byte == escape ? next_signed(stream) : byte >> 3;
		line += byte == escape ? next_signed(stream) : byte & 7;
		if (start <= bci && start >= best_start) {
			best_start = start;
			best_line = line;
		}
		if (start == bci)
			break;
	}
	return stream->failed || best_line < 0 || best_line > UINT16_MAX ? 0 : (int)best_line;
}
