#include "postmortem/hs-err-host.h"

#include <ctype.h>

#include "base/text.h"
#include "postmortem/scan.h"

/* "... (17.0.9+9) (build 17.0.9+9-LTS)". A JVM that died while starting has not yet filled in the build, and
 * before JDK 7u40 there is only "7.0_25-b15". */
static const char *find_version(const char *text)
{
	const char *version = skip_spaces(text);
	for (const char *inner = text; (inner = scan_past(inner, "("));) {
		const char *number = starts_with(inner, "build ") ?: inner;
		if (isdigit((unsigned char)*number))
			version = number;
	}
	return isdigit((unsigned char)*version) ? version : NULL;
}

void hs_err_parse_jre(struct crash_log *log, const char *text)
{
	struct arena *arena = &log->report->arena;
	const char *version = copy_until(arena, find_version(text), "+-) ");
	if (starts_with_any(version, STRINGS("6.0", "7.0", "8.0")))
		version = arena_printf(arena, "1.%s", version);
	log->report->process.jvm_version = version;
}

void hs_err_parse_vm(struct crash_log *log, const char *text)
{
	log->report->process.jvm_name = copy_span(&log->report->arena, text, scan_past(text, " VM"));
	crash_log_set_machine(log, scan_past_last(text, "linux-"));
	for (const char *const *system = STRINGS(" windows-", " bsd-", " solaris-", " aix-"); *system;
	     system++)
		if (contains(text, *system))
			log->crash->other_system = copy_until(&log->report->arena, *system, "-");
}

/* "QEMU Virtual CPU" is no sign of emulation: KVM's guests have it too. */
void hs_err_parse_host(struct crash_log *log, const char *text)
{
	if (contains_any(text, STRINGS("VirtualApple", "(EMULATED)")))
		log->crash->emulator = "Rosetta";
}

static const char *emulator_named(const char *file)
{
	const char *cpu = starts_with(file, "qemu-");
	if (machine_named(cpu) ||
	    starts_with_any(cpu, STRINGS("i386", "ppc", "s390", "riscv", "mips", "loong")) ||
	    streq(file, ".buildkit_qemu_emulator"))
		return "QEMU";
	if (streq(file, "rosetta"))
		return "Rosetta";
	if (streq(file, "FEXInterpreter"))
		return "FEX";
	return streq(file, "box64") ? "Box64" : NULL;
}

void hs_err_read_maps(struct crash_log *log)
{
	struct report *report = log->report;
	const struct mapping *launcher = maps_find_file(&log->maps, "java");
	report->process.exe = launcher ? copy_until(&report->arena, launcher->path, "") : NULL;
	FOREACH (mapping, log->maps.mappings) {
		const char *file = path_basename(mapping->path);
		/* Ports to musl print a made-up glibc version. */
		if (starts_with(file, "ld-musl"))
			report->process.libc = "musl";
		log->crash->emulator = log->crash->emulator ?: emulator_named(file);
	}
}
