#include "postmortem/evidence.h"

#include <sys/stat.h>

#include "base/text.h"
#include "base/timespan.h"
#include "native/symbol-table.h"

/* The next loadable segment that has all the flags. *index starts at 0. */
static bool next_segment(const struct elf_file *file, unsigned flags, int *index, GElf_Phdr *ret)
{
	while (gelf_getphdr(file->elf, (*index)++, ret))
		if (ret->p_type == PT_LOAD && (ret->p_flags & flags) == flags)
			return true;
	return false;
}

/* HotSpot counts from where the module was loaded, which is address 0 only in position-independent files. */
uint64_t evidence_bias(const struct crash_log *log, const struct elf_file *file)
{
	GElf_Phdr first;
	if (log->report->capture.source != SOURCE_HS_ERR || !next_segment(file, 0, &(int){0}, &first))
		return 0;
	return first.p_vaddr & ~(MEMORY_PAGE - 1);
}

/* From the module's base to the end of its code, or 0 if the memory map does not show all of that. */
static uint64_t mapped_code_end(const struct maps *maps, const char *module)
{
	uint64_t base = 0, end = 0;
	FOREACH (mapping, maps->mappings) {
		if (!streq(mapping->path, module)) {
			base = end = 0;
			continue;
		}
		if (!base && mapping->file_offset)
			continue;
		base = base ?: mapping->start;
		if (mapping->executable)
			end = mapping->end;
		else if (end)
			return end - base;
	}
	return 0;
}

static bool has_other_size(const struct crash_log *log, const char *module, const struct elf_file *file)
{
	uint64_t mapped = mapped_code_end(&log->maps, module), bias = evidence_bias(log, file);
	GElf_Phdr segment;
	for (int index = 0; mapped && next_segment(file, PF_X, &index, &segment);)
		for (size_t page = MEMORY_PAGE; page <= log->machine->largest_page; page *= 4)
			if (roundup(segment.p_vaddr + segment.p_memsz - bias, page) == mapped)
				return false;
	return mapped;
}

static bool has_other_code(const struct crash_log *log, const char *module, const struct elf_file *file)
{
	size_t size;
	const uint8_t *bytes = (const uint8_t *)elf_rawfile(file->elf, &size);
	if (!bytes || !streq(log->code_module, module) || elf_file_is_debug_only(file))
		return false;
	uint64_t start = log->code_offset + evidence_bias(log, file);
	GElf_Phdr segment;
	for (int index = 0; next_segment(file, PF_X, &index, &segment);)
		for (size_t i = 0; i < log->code.size; i++) {
			uint64_t into = start + i - segment.p_vaddr, at = segment.p_offset + into;
			if (into < segment.p_filesz && at < size && bytes[at] != log->code.bytes[i])
				return true;
		}
	return false;
}

/* Whether the instructions in the log lie where the file has nothing at all. */
static bool lacks_the_code(const struct crash_log *log, const char *module, const struct elf_file *file)
{
	if (!log->code.size || !streq(log->code_module, module))
		return false;
	uint64_t middle = log->code_offset + evidence_bias(log, file) + log->code.size / 2;
	GElf_Phdr segment;
	for (int index = 0; next_segment(file, 0, &index, &segment);)
		if (middle + log->code.size >= segment.p_vaddr &&
		    middle < segment.p_vaddr + segment.p_memsz + log->code.size)
			return false;
	return true;
}

static bool has_other_functions(const struct crash_log *log, const char *module, const struct elf_file *file)
{
	_cleanup_(symbol_table_done) struct symbol_table table;
	symbol_table_init(&table, file, elf_file_has_symtab(file) ? ".symtab" : ".dynsym");
	_cleanup_(arena_done) struct arena arena = {0};
	uint64_t bias = evidence_bias(log, file);
	FOREACH (named, log->names) {
		uint64_t start = named->offset - named->distance + bias;
		const struct symbol *symbol =
			streq(named->module, module) ? symbol_table_at(&table, start, &arena) : NULL;
		/* Thumb functions may be counted from their odd address. */
		if (symbol && start - symbol->address > table.thumb)
			return true;
	}
	return false;
}

const char *evidence_against(const struct crash_log *log, const char *module, const struct elf_file *file)
{
	if (log->machine != &unknown_machine && log->machine->elf_machine != file->header.e_machine)
		return "it is for another architecture";
	if (has_other_size(log, module, file))
		return "it is another build, whose size does not fit the log's memory map";
	if (has_other_code(log, module, file) || lacks_the_code(log, module, file))
		return "it is another build, whose instructions differ from those in the log";
	if (has_other_functions(log, module, file))
		return "it is another build, whose functions are not where the log has them";
	return NULL;
}

bool evidence_proves(const struct crash_log *log, const char *module, const struct elf_file *file)
{
	const struct mapping *mapping = maps_find_file(&log->maps, path_basename(module));
	struct stat status;
	/* The device is left out, since overlay file systems give two different ones. */
	return mapping && !mapping->deleted && streq(file->path, module) && fstat(file->fd, &status) == 0 &&
	       status.st_ino == mapping->inode && (uint64_t)status.st_ctime <= log->report->time_us / SEC;
}
