/* A static program cannot load the host's libraries. libsystemd loads its compressors that way, and without
 * them could not read a report from the journal, so they are linked in and handed out from here. */
#include <lz4.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/macros.h"

#define FUNCTION(name)      \
	{                   \
#name, name \
	}

/* All that libsystemd 257 asks for. It rejects a library that lacks one. */
static const struct {
	const char *name;
	void *address;
} functions[] = {
	FUNCTION(LZ4F_compressBegin),
	FUNCTION(LZ4F_compressBound),
	FUNCTION(LZ4F_compressEnd),
	FUNCTION(LZ4F_compressUpdate),
	FUNCTION(LZ4F_createCompressionContext),
	FUNCTION(LZ4F_createDecompressionContext),
	FUNCTION(LZ4F_decompress),
	FUNCTION(LZ4F_freeCompressionContext),
	FUNCTION(LZ4F_freeDecompressionContext),
	FUNCTION(LZ4F_isError),
	FUNCTION(LZ4_compress_default),
	FUNCTION(LZ4_decompress_safe),
	FUNCTION(LZ4_decompress_safe_partial),
	FUNCTION(LZ4_versionNumber),
	FUNCTION(ZSTD_CCtx_setParameter),
	FUNCTION(ZSTD_CStreamInSize),
	FUNCTION(ZSTD_CStreamOutSize),
	FUNCTION(ZSTD_DStreamInSize),
	FUNCTION(ZSTD_DStreamOutSize),
	FUNCTION(ZSTD_compress),
	FUNCTION(ZSTD_compressStream2),
	FUNCTION(ZSTD_createCCtx),
	FUNCTION(ZSTD_createDCtx),
	FUNCTION(ZSTD_decompressStream),
	FUNCTION(ZSTD_freeCCtx),
	FUNCTION(ZSTD_freeDCtx),
	FUNCTION(ZSTD_getErrorCode),
	FUNCTION(ZSTD_getErrorName),
	FUNCTION(ZSTD_getFrameContentSize),
	FUNCTION(ZSTD_isError),
	FUNCTION(lzma_code),
	FUNCTION(lzma_easy_encoder),
	FUNCTION(lzma_end),
	FUNCTION(lzma_stream_buffer_encode),
	FUNCTION(lzma_stream_decoder),
};

static const char *const libraries[] = {"liblz4.so.1", "liblzma.so.5", "libzstd.so.1"};

void *__wrap_dlopen(const char *name, int flags)
{
	for (size_t i = 0; name && i < ELEMENTS(libraries); i++)
		if (strcmp(libraries[i], name) == 0)
			return (void *)libraries[i];
	return NULL;
}

void *__wrap_dlsym(void *library, const char *name)
{
	for (size_t i = 0; i < ELEMENTS(functions); i++)
		if (strcmp(functions[i].name, name) == 0)
			return functions[i].address;
	return NULL;
}

int __wrap_dlclose(void *library)
{
	return 0;
}

const char *__wrap_dlerror(void)
{
	return "it is not part of the portable jhang";
}

/* glibc's own way to its modules for names, character sets and domain names. It copes with their absence. */
void *__wrap___libc_dlopen_mode(const char *name, int flags)
{
	return NULL;
}

/* libsystemd would load the host's locale, in whatever format its glibc has, to choose glyphs for its own
 * log. */
char *__wrap_setlocale(int category, const char *name)
{
	return NULL;
}
