/* One ELF object that is loaded in a target. */
#pragma once

#include "base/memory.h"
#include "model/report.h"
#include "native/symbol.h"
#include "proc/maps.h"

struct module {
	const char *path; /* repaired to UTF-8, in the report's arena */
	const char *build_id;
	enum code_origin origin;
	bool is_libc;
	uint64_t start, end;
	uint64_t constants_end;         /* what lies before it does not change once the loader is done */
	uint64_t bias;                  /* added to the file's addresses */
	uint64_t eh_frame_hdr, dynamic; /* addresses in the target, or 0 */

	struct mapping first_mapping;
	struct binary *binary;
	bool binary_sought;
	VECTOR(struct symbol) exports; /* from memory, for when there is no file */
	bool exports_read;
	struct table_index *made_index; /* in place of a missing eh_frame_hdr */
};
