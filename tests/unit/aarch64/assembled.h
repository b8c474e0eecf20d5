/* Code that the assembler makes for a test, in a page of a made-up process. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/memory.h"

#define CODE 0x1000
#define WORD (CODE + 0x400)
#define STACK (CODE + 0x800)

struct assembled {
	const uint8_t *start, *end;
};

/* Statements are parted by semicolons, and labels are numbers. */
#define ASSEMBLE(text)                                                                         \
	({                                                                                     \
		struct assembled assembled_;                                                   \
		__asm__ volatile(".arch armv8.4-a; .pushsection .rodata; .balign 4; 98: " text \
		                 "; 99: .popsection; "                                         \
		                 "adrp %0, 98b; add %0, %0, :lo12:98b; add %1, %0, 99b - 98b"  \
		                 : "=r"(assembled_.start), "=r"(assembled_.end));              \
		assembled_;                                                                    \
	})

/* As libgcc has them. The tests call them as 7f. */
#define HELPER(change, loop) \
	"; 7: hint 34; adr x16, .; ldrb w16, [x16]; cbz w16, 8f; " change "; ret; 8: " loop "; ret"
#define SWAP_HELPER \
	HELPER("swpa w0, w0, [x1]", "mov w16, w0; 9: ldaxr w0, [x1]; stxr w17, w16, [x1]; cbnz w17, 9b")

struct page {
	struct memory_overlay overlay;
	uint8_t bytes[MEMORY_PAGE];
};

static inline struct memory *page_init(struct page *page, struct assembled code, uint64_t word)
{
	*page = (struct page){0};
	page->overlay = memory_overlay(NULL, CODE, page->bytes, sizeof(page->bytes));
	memcpy(page->bytes, code.start, code.end - code.start);
	memcpy(page->bytes + WORD - CODE, &word, sizeof(word));
	return &page->overlay.memory;
}
