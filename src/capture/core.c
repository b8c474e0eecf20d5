#include "capture/core.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/procfs.h>
#include <sys/stat.h>

#include "arch/syscalls.h"
#include "base/text.h"
#include "base/timespan.h"

DEFINE_CLEANUP(Elf *, elf_end)

static int compare_segment(const void *key, const void *element)
{
	uint64_t address = *(const uint64_t *)key;
	const struct core_segment *segment = element;
	return address < segment->start ? -1 : address >= segment->end;
}

static const struct core_segment *find_segment(const struct core *core, uint64_t address)
{
	const struct core_segment *found = NULL;
	if (core->segments.count)
		found = bsearch(&address, core->segments.items, core->segments.count, sizeof(*found),
		                compare_segment);
	if (found)
		return found;
	FOREACH (segment, core->stand_ins)
		if (compare_segment(&address, segment) == 0)
			return segment;
	return NULL;
}

bool core_holds(const struct core *core, uint64_t address)
{
	const struct core_segment *segment = find_segment(core, address);
	return segment && segment->fd >= 0 && !segment->is_stand_in;
}

static int read_core(struct memory *memory, uint64_t address, void *buffer, size_t size)
{
	for (size_t done = 0, step; done < size; done += step) {
		uint64_t at = address + done;
		const struct core_segment *segment = find_segment((struct core *)memory, at);
		if (!segment)
			return -EFAULT;
		step = MIN(size - done, segment->end - at);
		/* The core may hold a stand-in's next page. */
		if (segment->is_stand_in)
			step = MIN(step, MEMORY_PAGE - at % MEMORY_PAGE);
		char *into = (char *)buffer + done;
		ssize_t got =
			pread(segment->fd, into, step, (off_t)(segment->file_offset + at - segment->start));
		if (got <= 0)
			return -EFAULT;
		/* A mapped file's last page reads as zeros past its end. */
		memset(into + got, 0, step - got);
	}
	return 0;
}

/* NT_FILE: a count, a page size, (start, end, page) for each mapping, then their paths. */
static void read_file_note(struct core *core, const char *note, size_t size)
{
	uint64_t header[2], range[3];
	if (size < sizeof(header))
		return;
	memcpy(header, note, sizeof(header));
	if (header[0] > (size - sizeof(header)) / sizeof(range))
		return;

	struct maps *maps = &core->target.maps;
	const char *path = note + sizeof(header) + header[0] * sizeof(range), *end = note + size;
	for (uint64_t i = 0; i < header[0] && path < end; i++) {
		size_t length = strnlen(path, end - path);
		memcpy(range, note + sizeof(header) + i * sizeof(range), sizeof(range));
		struct mapping mapping = {
			.start = range[0], .end = range[1], .file_offset = range[2] * header[1]};
		/* Whether it is code is known only if the core has a segment for it. */
		mapping.readable = mapping.executable = true;
		mapping_set_path(&mapping, &maps->arena, path, length);
		if (mapping.start < mapping.end)
			VECTOR_ADD(&maps->mappings, mapping);
		path += length + 1;
	}
}

struct auxiliary {
	uint64_t vdso, entry;
};

static void read_auxiliary_note(const char *note, size_t size, struct auxiliary *ret)
{
	Elf64_auxv_t pair;
	for (size_t at = 0; at + sizeof(pair) <= size; at += sizeof(pair)) {
		memcpy(&pair, note + at, sizeof(pair));
		if (pair.a_type == AT_SYSINFO_EHDR)
			ret->vdso = pair.a_un.a_val;
		if (pair.a_type == AT_ENTRY)
			ret->entry = pair.a_un.a_val;
	}
}

static void read_note(struct core *core, uint32_t type, const char *note, size_t size,
                      struct auxiliary *auxiliary)
{
	struct elf_prstatus status;
	struct elf_prpsinfo info;
	if (type == NT_PRSTATUS && size >= sizeof(status)) {
		memcpy(&status, note, sizeof(status));
		struct user_regs_struct registers;
		memcpy(&registers, status.pr_reg, sizeof(registers));
		VECTOR_ADD(&core->threads,
		           (struct core_thread){status.pr_pid, saved_thread_from(&registers)});
	} else if (type == NT_PRPSINFO && size >= sizeof(info)) {
		memcpy(&info, note, sizeof(info));
		core->target.pid = info.pr_pid;
		core->uid = info.pr_uid;
		memcpy(core->name, info.pr_fname, sizeof(info.pr_fname));
	} else if (type == NT_SIGINFO && size >= sizeof(core->signal) && core->threads.count <= 1) {
		memcpy(&core->signal, note, sizeof(core->signal));
	} else if (type == NT_FILE) {
		read_file_note(core, note, size);
	} else if (type == NT_AUXV) {
		read_auxiliary_note(note, size, auxiliary);
	}
}

/* A thread's other notes follow its registers. */
static void read_thread_pointer(struct core *core, const char *note, size_t size)
{
	if (core->threads.count && size >= sizeof(uint64_t))
		memcpy(&core->threads.items[core->threads.count - 1].saved.thread_pointer, note,
		       sizeof(uint64_t));
}

static void read_notes(struct core *core, Elf *elf, const GElf_Phdr *header, size_t size,
                       struct auxiliary *auxiliary)
{
	Elf_Data *data = elf_getdata_rawchunk(elf, (int64_t)header->p_offset, size, ELF_T_NHDR);
	GElf_Nhdr note;
	size_t name_at, note_at;
	for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name_at, &note_at));) {
		const char *name = (char *)data->d_buf + name_at, *content = (char *)data->d_buf + note_at;
		if (note.n_namesz == sizeof("CORE") && !memcmp(name, "CORE", sizeof("CORE")))
			read_note(core, note.n_type, content, note.n_descsz, auxiliary);
		else if (note.n_type == CPU_THREAD_POINTER_NOTE)
			read_thread_pointer(core, content, note.n_descsz);
	}
}

static int compare_starts(const void *a, const void *b)
{
	/* Both mappings and segments begin with their start address. */
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Joins the files' mappings with the segments, which know the permissions and the anonymous memory. */
static void merge_mappings(struct core *core, const struct maps *loaded, const struct auxiliary *auxiliary)
{
	struct maps *maps = &core->target.maps;
	VECTOR_SORT(&maps->mappings, compare_starts);
	_cleanup_(maps_done) struct maps anonymous = {0};
	FOREACH (segment, loaded->mappings) {
		struct mapping *file = (struct mapping *)maps_find(maps, segment->start);
		if (file)
			file->executable = segment->executable;
		else
			VECTOR_ADD(&anonymous.mappings, *segment)->path =
				segment->start == auxiliary->vdso ? "[vdso]" : NULL;
	}
	FOREACH (mapping, anonymous.mappings)
		VECTOR_ADD(&maps->mappings, *mapping);
	VECTOR_SORT(&maps->mappings, compare_starts);

	const struct mapping *executable = maps_find(maps, auxiliary->entry);
	core->exe = executable ? executable->path : NULL;
}

static void read_program_headers(struct core *core, Elf *elf, int fd, uint64_t file_size)
{
	_cleanup_(maps_done) struct maps loaded = {0};
	struct auxiliary auxiliary = {0};
	size_t count = 0;
	elf_getphdrnum(elf, &count);
	GElf_Phdr header;
	for (size_t i = 0; i < count && gelf_getphdr(elf, (int)i, &header); i++) {
		uint64_t present =
			header.p_offset < file_size ? MIN(header.p_filesz, file_size - header.p_offset) : 0;
		core->truncated |= present < header.p_filesz;
		if (header.p_type == PT_NOTE && present)
			read_notes(core, elf, &header, present, &auxiliary);
		if (header.p_type != PT_LOAD)
			continue;
		VECTOR_ADD(&loaded.mappings, (struct mapping){.start = header.p_vaddr,
		                                              .end = header.p_vaddr + header.p_memsz,
		                                              .readable = header.p_flags & PF_R,
		                                              .executable = header.p_flags & PF_X});
		if (present)
			VECTOR_ADD(&core->segments,
			           (struct core_segment){header.p_vaddr, header.p_vaddr + present,
			                                 header.p_offset, fd});
		/* The library's file has a variable's first value, and must not stand in for one that was cut
		 * off. */
		if (present < header.p_filesz && header.p_flags & PF_W)
			VECTOR_ADD(&core->segments,
			           (struct core_segment){header.p_vaddr + present,
			                                 header.p_vaddr + header.p_filesz, .fd = -1});
	}
	VECTOR_SORT(&core->segments, compare_starts);
	merge_mappings(core, &loaded, &auxiliary);
}

int core_open(int fd, struct core **ret, struct error *error)
{
	elf_version(EV_CURRENT);
	_cleanup_(elf_endp) Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	GElf_Ehdr header;
	struct stat status;
	if (!elf || fstat(fd, &status) < 0 || !gelf_getehdr(elf, &header) || header.e_type != ET_CORE)
		return error_set(error, -EBADMSG,
		                 "the core file's header is corrupt. Copy or extract it again");
	if (header.e_machine != CPU_ELF_MACHINE || gelf_getclass(elf) != ELFCLASS64)
		return error_set(
			error, -ENOEXEC,
			"the core is not of a " CPU_DESCRIPTION
			" process. Use a jhang that was built for its CPU, or give this one the hs_err file");

	_cleanup_(core_closep) struct core *core = xcalloc(1, sizeof(*core));
	core->memory.read = read_core;
	core->uid = (uid_t)-1;
	core->time_us = timespec_us(status.st_mtim);
	core->target = (struct target){.memory = &core->memory, .proc_fd = -1};
	memory_cache_init(&core->target.stable, &core->memory);
	memory_cache_init(&core->target.recent, &core->memory);
	read_program_headers(core, elf, fd, status.st_size);
	if (!core->threads.count)
		return error_set(
			error, -EBADMSG,
			"the core file lists no threads: it is cut short or corrupt. Copy it again, or "
			"raise the limit on the size of cores");
	*ret = TAKE_PTR(core);
	return 0;
}

void core_close(struct core *core)
{
	FOREACH (segment, core->stand_ins)
		if (segment == core->stand_ins.items || segment->fd != segment[-1].fd)
			close(segment->fd);
	free(core->stand_ins.items);
	free(core->segments.items);
	free(core->threads.items);
	memory_cache_done(&core->target.stable);
	memory_cache_done(&core->target.recent);
	maps_done(&core->target.maps);
	free(core);
}

void core_add_file(struct core *core, const char *path, int fd)
{
	size_t before = core->stand_ins.count;
	FOREACH (mapping, core->target.maps.mappings)
		if (streq(mapping->path, path))
			VECTOR_ADD(&core->stand_ins, (struct core_segment){mapping->start, mapping->end,
			                                                   mapping->file_offset, fd, true});
	if (core->stand_ins.count == before)
		close(fd);
	memory_cache_forget(&core->target.stable);
}

void core_copy_thread(struct core *core, const struct core_thread *thread, struct thread_copy *ret)
{
	struct saved_thread saved = thread->saved;
	saved_thread_find_call(&saved, &core->target.stable.memory);
	bool blocked = saved.call >= 0 && syscall_was_interrupted(saved.result);
	*ret = (struct thread_copy){
		.state = blocked ? 'S' : 'R',
		.syscall = {blocked ? saved.call : SYSCALL_RUNNING, .sp = saved.registers.value[CPU_SP],
	                    .pc = saved.registers.value[CPU_PC]},
		.registers = saved.registers,
		.stack = memory_overlay(&core->target.recent.memory, 0, NULL, 0),
	};
	memcpy(ret->syscall.arguments, saved.arguments, sizeof(saved.arguments));
	if (thread->tid == core->target.pid)
		memcpy(ret->name, core->name, sizeof(core->name));
}
