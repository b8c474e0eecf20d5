"""jhang explain, on the logs and cores of real JVMs that crash in a stripped library or hang."""

import gzip
import json
import lzma
import os
import re
import shutil
import signal
import socket
import struct
import subprocess
import unittest
import urllib.request
from pathlib import Path

from support import (
    ROOT, Scenario, background, default_jdk, dump, jdks, jhang, report_faults, run, scratch_folder, thread_named,
    wait_until,
)
from support.scenario import QUICK_JAVAC, cached_build
from support.settings import PROGRAMS

THREAD = 'crash "test" worker'
# gcore writes out all that a JVM has reserved.
SMALL_JVM = ["-Xmx32m", "-XX:CompressedClassSpaceSize=16m", "-XX:ReservedCodeCacheSize=16m", "-XX:+UseSerialGC"]
WITH_CORES = ["prlimit", "--core=unlimited", "env", "MALLOC_ARENA_MAX=1"]


def line_of(mark):
    lines = (PROGRAMS / "crasher.cpp").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))


def build_library(compiler="g++", *flags):
    include = default_jdk().include
    command = [compiler, "-g", "-O2", "-shared", "-fPIC", "-pthread", f"-I{include}", f"-I{include}/linux"]
    command += ["-Wl,--build-id", *flags, PROGRAMS / "crasher.cpp", "-o", "libcrasher.so"]
    return cached_build(command, [PROGRAMS / "crasher.cpp"], command) / "libcrasher.so"


def build_classes():
    jdk = default_jdk()
    command = [jdk.tool("javac"), *QUICK_JAVAC, "-nowarn", "-Xlint:-options", "-d", ".", PROGRAMS / "Crasher.java"]
    command += ["--release", "8"] if jdk.major > 8 else []
    return cached_build(command, [PROGRAMS / "Crasher.java"], command)


def build_id(path):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", path, check=True).stdout)[1]


def functions(report):
    return [frame.get("function") for frame in report["threads"][0]["frames"]]


class ExplainTest(unittest.TestCase):
    """Each test has a stripped library in app/, and its debug file deep in symbols/."""

    def setUp(self):
        self.folder = self.enterContext(scratch_folder())
        self.library = self.folder / "app/libcrasher.so"
        self.symbols = self.folder / "symbols"
        self.debug_file = self.symbols / "x86_64/release/libcrasher.so.debug"
        self.library.parent.mkdir()
        self.debug_file.parent.mkdir(parents=True)
        self.install(build_library())

    def install(self, built):
        run("objcopy", "--only-keep-debug", built, self.debug_file, check=True)
        run("strip", built, "-o", self.library, check=True)

    def crash(self, how="null", jdk=None, flags=()):
        log = self.folder / "hs_err.log"
        log.unlink(missing_ok=True)
        java = [(jdk or default_jdk()).tool("java"), "-Xmx64m", "-Dpassword=SECRET", f"-XX:ErrorFile={log}", *flags]
        arguments = ["-cp", build_classes(), "Crasher", self.library, how, "SECRET"]
        run("prlimit", "--core=0", *java, *arguments, cwd=self.folder, env={"JAVA_OPTIONS": "SECRET"}, errors="replace")
        return log

    def explain_all(self, *arguments, **options):
        result = jhang("explain", "--format=json", *arguments, **options)
        self.assertEqual((result.returncode, result.stderr), (4, ""))
        self.assertNotIn("SECRET", result.stdout)
        return [json.loads(line) for line in result.stdout.splitlines()]

    def explain(self, *arguments, **options):
        (report,) = self.explain_all(*arguments, **options)
        return report

    def tombstone(self):
        """What Android would write for the null pointer crash."""
        offset = int(self.explain(self.crash())["findings"][0]["frame"]["offset"], 16)
        path = self.folder / "tombstone_00"
        path.write_text(
            "*** *** *** *** *** *** *** *** *** *** *** *** *** *** *** ***\n"
            "pid: 1, tid: 2, name: worker  >>> com.acme <<<\n"
            "signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x8\n"
            f"  #00 pc {offset:016x}  /data/app/base.apk!libcrasher.so (BuildId: {build_id(self.library)})\n"
        )
        return path

    def assert_has_lines(self, report):
        inner, outer = report["threads"][0]["frames"][:2]
        self.assertEqual(report["findings"][0]["frame"], inner)
        self.assertEqual(
            (inner.get("function"), inner.get("file"), inner.get("line"), inner["inlined"]),
            ("store::Shard::bump()", "crasher.cpp", line_of("fault"), True),
            report["capture"]["warnings"],
        )
        self.assertEqual((outer["line"], outer["inlined"]), (line_of("inlined call"), False))
        self.assertRegex(outer["function"], r"^store::update\b")

    def assert_has_no_lines(self, report, warning):
        self.assertNotIn("line", report["findings"][0]["frame"])
        self.assertRegex("\n".join(report["capture"]["warnings"]), warning)


class HsErr(ExplainTest):
    def test_a_crash_in_a_stripped_library_gets_its_source_line_on_each_jdk(self):
        for jdk in jdks():
            with self.subTest(jdk=jdk.major):
                log = self.crash(jdk=jdk)
                bare = self.explain(log)
                self.assert_has_no_lines(bare, "no source lines were found for libcrasher.so.*--debug-dir")
                self.assertNotIn("function", bare["findings"][0]["frame"])

                report = self.explain(f"--debug-dir={self.symbols}", log)
                self.assert_has_lines(report)
                finding, thread = report["findings"][0], report["threads"][0]
                self.assertEqual(
                    [finding[key] for key in ("kind", "signal", "code", "fault_address", "threads")],
                    ["crash", "SIGSEGV", "SEGV_MAPERR", "0x8", [thread["tid"]]],
                )
                self.assertEqual(thread["name"], THREAD)
                self.assertEqual(finding["java_frame"]["function"], "Crasher.crash")
                self.assertIn("null", finding["advice"])
                self.assertEqual(report["process"]["main_class"], "Crasher")
                self.assertRegex(report["process"]["jvm_version"], rf"^(1\.)?{jdk.major}\b")
                self.assertRegex("\n".join(report["capture"]["warnings"]), "libcrasher.so was matched by name alone")

    def test_java_and_native_frames_are_in_call_order(self):
        self.install(build_library("g++", "-fno-omit-frame-pointer"))
        wanted = ["Crasher.crash", "Crasher.callback", "Java_Crasher_enter", "Crasher.enter", "java.lang.Thread.run"]
        for jdk in jdks():
            with self.subTest(jdk=jdk.major):
                self.assertEqual([name for name in functions(self.explain(self.crash(jdk=jdk))) if name in wanted], wanted)

    def test_the_caller_that_the_jvm_skipped_is_recovered(self):
        for jdk in jdks():
            for how, mark in {"null": "outer call", "lock": "lock call", "jump": "jump call"}.items():
                with self.subTest(how, jdk=jdk.major):
                    report = self.explain(f"--debug-dir={self.symbols}", self.crash(how, jdk))
                    entry = report["threads"][0]["frames"][functions(report).index("Crasher.crash") - 1]
                    self.assertEqual((entry.get("function"), entry.get("line")), ("Java_Crasher_crash", line_of(mark)))

    def test_the_advice_fits_the_fault(self):
        for how, advice in {"lock": "after it was freed", "divide": "divided by zero", "jni": "-Xcheck:jni"}.items():
            with self.subTest(how):
                self.assertIn(advice, self.explain(self.crash(how))["findings"][0]["advice"])

    def test_a_thread_unknown_to_the_jvm(self):
        self.assert_has_lines(self.explain(f"--debug-dir={self.symbols}", self.crash("thread")))

    def test_the_text_starts_with_the_verdict(self):
        first = jhang("explain", f"--debug-dir={self.symbols}", self.crash()).stdout.split("\n\n\"")[0]
        self.assertRegex(first, rf"(?s)^CRASH.*SIGSEGV.*crasher.cpp:{line_of('fault')}")

    def test_logs_pasted_into_a_mail_and_piped_in(self):
        logs = [self.crash(how).read_text(errors="replace") for how in ("null", "divide")]
        quoted = ["".join(f">   {line}\r\n" for line in log.splitlines()) for log in logs]
        mail = f"\ufeffTwo crashes:\r\n{quoted[0]}and then\r\n{quoted[1][:len(quoted[1]) // 8]}"
        first, second = self.explain_all(f"--debug-dir={self.symbols}", "-", input=mail)
        self.assert_has_lines(first)
        self.assertEqual(second["findings"][0]["signal"], "SIGFPE")
        self.assertRegex("\n".join(second["capture"]["warnings"]), "cut short")


class FindingSymbols(ExplainTest):
    def test_each_compiler_linker_and_debug_format(self):
        for build in (
            ("clang++", "-fuse-ld=lld"),
            ("clang++", "-gdwarf-4"),
            ("g++", "-gdwarf-4", "-gz"),
            ("g++", "-Wl,--build-id=none"),
            ("g++", "-Wl,-Ttext-segment=0x20000000"),
        ):
            with self.subTest(build):
                self.install(build_library(*build))
                self.assert_has_lines(self.explain(f"--debug-dir={self.symbols}", self.crash()))

    def test_a_lambda_whose_code_is_described_inside_another_function(self):
        self.install(build_library("g++", "-O0"))
        report = self.explain(f"--debug-dir={self.symbols}", self.crash("lambda"))
        inner, outer = report["threads"][0]["frames"][:2]
        self.assertEqual((inner["function"], inner["line"]), ("store::Shard::bump()", line_of("fault")))
        self.assertEqual(outer["line"], line_of("in lambda"))

    def test_compressed_sections_are_read_or_the_report_says_why_not(self):
        tombstone = self.tombstone()
        run("objcopy", "--compress-debug-sections=zstd", self.debug_file, check=True)
        self.assert_has_lines(self.explain(f"--debug-dir={self.symbols}", tombstone))

        whole = self.debug_file.read_bytes()
        frame = whole.index(b"\x28\xb5\x2f\xfd")
        header = frame - 24  # an Elf64_Chdr: the method, padding, the size and the alignment
        for at, damage, warning in (
            (frame, b"none", "compressed with zstd is damaged"),
            (header, struct.pack("<I", 77), "unknown compression type"),
            (header + 8, struct.pack("<Q", 1 << 39), "too large"),
        ):
            with self.subTest(warning):
                self.debug_file.write_bytes(whole[:at] + damage + whole[at + len(damage):])
                report = self.explain(f"--debug-dir={self.symbols}", tombstone)
                self.assert_has_no_lines(report, f"cannot read the source lines in .*{warning}")

    def test_names_that_a_stripped_library_keeps_in_gnu_debugdata(self):
        log, section = self.crash(), self.folder / "section"
        run("strip", "--strip-debug", self.debug_file, check=True)
        # The padding makes it longer than the first guess at its size.
        packed = lzma.compress(self.debug_file.read_bytes() + bytes(1 << 20), preset=0)

        def explain_with(content):
            section.write_bytes(content)
            run("objcopy", "--strip-all", f"--add-section=.gnu_debugdata={section}", build_library(), self.library)
            return self.explain(log)

        self.assertRegex(functions(explain_with(packed))[0], r"^store::update\b")
        for content in packed[:-40], lzma.compress(b"no ELF file"), b"no xz":
            report = explain_with(content)
            self.assertIsNone(functions(report)[0])
            self.assert_has_no_lines(report, "gnu_debugdata is damaged")

    def test_a_debug_file_with_another_build_id_is_not_used(self):
        log = self.crash()
        shutil.copy(build_library("g++", "-Wl,--build-id=0x0123456789abcdef"), self.debug_file)
        self.assert_has_no_lines(self.explain(f"--debug-dir={self.symbols}", log), "build id is 0123456789abcdef")

    def test_a_library_rebuilt_since_the_crash_is_not_used(self):
        log = self.crash()
        shutil.copy(build_library("g++", "-O0"), self.library)
        self.assert_has_no_lines(self.explain(log), "was not used: it is another build")

    def test_nor_is_one_that_has_nothing_where_the_log_has_code(self):
        log = self.crash()
        log.write_text(log.read_text(errors="replace").partition("Dynamic libraries:")[0])
        self.debug_file.unlink()
        shutil.copy(build_library("g++", "-Wl,-z,max-page-size=0x200000"), self.symbols)
        self.assert_has_no_lines(self.explain(f"--debug-dir={self.symbols}", log), "was not used: it is another build")

    def test_on_a_machine_without_the_library(self):
        log = self.crash()
        sysroot = self.folder / "sysroot"
        (sysroot / self.library.parent.relative_to("/")).mkdir(parents=True)
        shutil.copy(build_library(), sysroot / "real.so")
        (sysroot / self.library.relative_to("/")).symlink_to("/real.so")
        self.library.unlink()
        self.assert_has_lines(self.explain(f"--sysroot={sysroot}", log))
        self.assert_has_lines(self.explain(f"--debug-dir={self.symbols}", log))
        self.assert_has_lines(self.explain(f"--debug-dir={build_library().parent}", log))

    def test_a_debug_link_is_followed_if_its_checksum_fits(self):
        self.install(build_library("g++", "-Wl,--build-id=none"))
        linked = self.debug_file.rename(self.library.with_name("other-name"))
        run("objcopy", f"--add-gnu-debuglink={linked}", self.library, check=True)
        log = self.crash()
        self.assert_has_lines(self.explain(log))
        linked.write_bytes(linked.read_bytes() + b"changed")
        self.assert_has_no_lines(self.explain(log), "other-name was not used")
        linked.unlink()
        os.mkfifo(linked)
        self.assert_has_no_lines(self.explain(log), "no source lines")

    def test_by_build_id_under_any_name(self):
        tombstone, wanted = self.tombstone(), build_id(self.library)
        for name in ("libcrasher.so", "librenamed.so", f".build-id/{wanted[:2]}/{wanted[2:]}.debug"):
            with self.subTest(name):
                (self.symbols / name).parent.mkdir(parents=True, exist_ok=True)
                self.debug_file = self.debug_file.rename(self.symbols / name)
                self.assert_has_lines(self.explain(f"--debug-dir={self.symbols}", tombstone))

    def test_debug_information_shared_by_dwz(self):
        twin, shared = shutil.copy(self.debug_file, self.folder / "twin"), self.symbols / "shared"
        run("dwz", "-m", shared, "-M", "../../shared", self.debug_file, twin, check=True)
        log = self.crash()
        self.assert_has_lines(self.explain(f"--debug-dir={self.symbols}", log))
        shared.unlink()
        os.mkfifo(shared)
        self.assert_has_no_lines(self.explain(f"--debug-dir={self.symbols}", log), "without ../../shared")

    def test_debuginfod_is_asked_only_on_request(self):
        tombstone = self.tombstone()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        url = f"http://127.0.0.1:{port}"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def serves_the_file():
            try:
                return opener.open(f"{url}/buildid/{build_id(self.library)}/debuginfo").read()
            except OSError:
                return None

        env = {"DEBUGINFOD_URLS": url, "DEBUGINFOD_CACHE_PATH": str(self.folder / "cache"), "no_proxy": "*"}
        with background("debuginfod", "-p", port, "-d", ":memory:", "-F", self.symbols, env={"DEBUGINFOD_URLS": ""}):
            wait_until(serves_the_file, "debuginfod")
            self.assert_has_no_lines(self.explain(tombstone, env=env), "no source lines")
            self.assertFalse((self.folder / "cache").exists())
            self.assert_has_lines(self.explain("--debuginfod", tombstone, env=env))


def need_kernel_cores():
    if not re.fullmatch(r"core[^/]*", Path("/proc/sys/kernel/core_pattern").read_text()):
        raise unittest.SkipTest("the kernel does not write cores into the working directory")
    if run(*WITH_CORES, "true").returncode:
        raise unittest.SkipTest("the size of cores is limited")


def gcore(jvm):
    run("gcore", "-o", jvm.folder / "gcore", jvm.pid, env={"DEBUGINFOD_URLS": ""}, check=True, timeout=180)
    return jvm.folder / f"gcore.{jvm.pid}"


def kernel_core(jvm):
    need_kernel_cores()
    jvm.stop(signal.SIGABRT)
    return next(jvm.folder.glob("**/core*"))


class CoresOfHangs(unittest.TestCase):
    parallel = True

    def start(self, name, jdk=None, **overrides):
        self.scenario = Scenario(name, **overrides)
        jvm = self.enterContext(self.scenario.start(jdk, java_flags=SMALL_JVM, prefix=WITH_CORES))
        self.live = dump(jvm.pid, "--window=0")
        return jvm

    def explain(self, *arguments, **options):
        result = jhang("explain", "--format=json", *arguments, **options)
        self.assertTrue(result.stdout, result.stderr)
        return json.loads(result.stdout)

    def assert_same_as_live(self, report):
        self.assertEqual(report_faults(self.scenario, report), [])
        for key in ("pid", "exe", "main_class", "jvm_version", "libc"):
            self.assertEqual(report["process"][key], self.live["process"][key])
        for key in ("kind", "threads", "blocked", "summary", "fingerprint"):
            self.assertEqual(report["findings"][0][key], self.live["findings"][0][key])
        for name in [*self.scenario.expect["threads"], "main", "Finalizer"]:
            for key in ("tid", "frames", "wait"):
                self.assertEqual(thread_named(report, name)[key], thread_named(self.live, name)[key])
        # Some builds of the JDK have no build ids.
        self.assertEqual([text for text in report["capture"]["warnings"] if "no build id to check" not in text], [])

    def check_both_cores(self, jvm):
        self.assert_same_as_live(self.explain(gcore(jvm)))
        self.assert_same_as_live(self.explain(kernel_core(jvm)))

    def test_a_monitor_and_a_mutex(self):
        for jdk in jdks():
            with self.subTest(jdk=jdk.major):
                self.check_both_cores(self.start("mixed-monitor-mutex", jdk))
            self.doCleanups()

    def test_two_mutexes(self):
        self.check_both_cores(self.start("native-mutex-abba"))

    def test_a_crash_that_is_stuck_in_its_handler(self):
        self.assert_same_as_live(self.explain(gcore(self.start("crash-in-library-handler"))))

    def test_the_faults_that_hotspot_takes_on_purpose_are_no_crash(self):
        jvm = self.start("crash-none-deliberate-faults")
        for _ in range(10):
            self.assertEqual(dump(jvm.pid, "--window=0")["findings"], [])
        self.assertEqual(self.explain(kernel_core(jvm))["findings"], [])

    def test_what_a_core_does_not_record_is_not_made_up(self):
        core = kernel_core(self.start("native-join-cycle"))
        os.utime(core, (0, 86400))
        report, worker = self.explain(core), thread_named(self.live, "queue-worker")["tid"]
        self.assertEqual(report["time"], "1970-01-02T00:00:00.000Z")
        self.assertEqual([thread.get("name") for thread in report["threads"] if thread["tid"] == worker], [None])
        self.assertIn(f'"closer" and thread {worker} wait', report["findings"][0]["summary"])

    def test_from_a_pipe(self):
        core = kernel_core(self.start("mixed-monitor-mutex"))
        with background("cat", core, stdout=subprocess.PIPE) as cat, cat.popen.stdout:
            self.assert_same_as_live(self.explain("-", stdin=cat.popen.stdout))

    def test_after_the_library_has_moved(self):
        jvm = self.start("mixed-monitor-mutex")
        # The kernel's default, which leaves out the code of libraries. Some JVMs ask for more.
        Path(f"/proc/{jvm.pid}/coredump_filter").write_text("0x33")
        core, library, sysroot = kernel_core(jvm), jvm.folder / "libnative.so", jvm.folder / "sysroot"
        for path in {frame["module"] for thread in self.live["threads"] for frame in thread["frames"] if "module" in frame}:
            copy = sysroot / path.lstrip("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
        shutil.copy(build_library(), library)

        report = self.explain(core)
        self.assertEqual(report["findings"][0]["threads"], self.live["findings"][0]["threads"])
        self.assertRegex("\n".join(report["capture"]["warnings"]), "libnative.so.*--sysroot")
        self.assert_same_as_live(self.explain(f"--sysroot={sysroot}", core))
        library.unlink()
        self.assert_same_as_live(self.explain(f"--debug-dir={sysroot}", core))

    def test_a_rebuilt_library_without_a_build_id_is_not_used(self):
        jvm = self.start("native-mutex-abba", cflags=["-Wl,--build-id=none"])
        core = kernel_core(jvm)
        shutil.copy(build_library("g++", "-Wl,--build-id=none"), jvm.folder / "libnative.so")
        report = self.explain(core)
        self.assertRegex("\n".join(report["capture"]["warnings"]), "libnative.so was not used: it is another build")
        self.assertNotIn("crasher.cpp", json.dumps(report))

    def test_a_lock_that_the_core_leaves_out_is_not_abandoned(self):
        jvm = self.start("native-shared-mutex")
        Path(f"/proc/{jvm.pid}/coredump_filter").write_text("0x31")  # no shared memory
        self.assertEqual(self.explain(kernel_core(jvm))["findings"], [])

    def test_an_abandoned_lock(self):
        self.assert_same_as_live(self.explain(kernel_core(self.start("native-mutex-garbage"))))

    def test_libraries_that_were_cut_off_are_found_by_name(self):
        core = kernel_core(self.start("mixed-monitor-mutex"))
        os.truncate(core, core.stat().st_size // 2)
        report = self.explain(core)
        self.assertEqual(report["process"]["libc"], self.live["process"]["libc"])
        self.assertRegex("\n".join(report["capture"]["warnings"]), "matched by name alone")
        querier = thread_named(self.live, "querier")
        (found,) = (thread for thread in report["threads"] if thread["tid"] == querier["tid"])
        self.assertEqual(found["frames"][0], querier["frames"][0])

    def explain_cut(self, core, kept):
        os.truncate(core, kept)
        result = jhang("explain", core)
        self.assertIn("cut short", result.stdout + result.stderr)
        return result

    def test_a_core_that_is_cut_short_says_so(self):
        jvm = self.start("mixed-monitor-mutex")
        gdbs, kernels = gcore(jvm), kernel_core(jvm)
        # What these cuts take depends on the address space, so the deadlock may or may not still show.
        for kept in kernels.stat().st_size * 99 // 100, kernels.stat().st_size // 2:
            self.assertNotRegex(self.explain_cut(kernels, kept).stdout, "^(CRASH|ABANDONED|NO HANG|$)")
        for kept in 1 << 20, 20000:
            self.assertRegex(self.explain_cut(kernels, kept).stdout, "^INCONCLUSIVE")
        # The kernel lists the threads at the start of a core, and gdb at the end.
        size = gdbs.stat().st_size
        cuts_of_gdbs = [(gdbs, kept) for kept in (size * 99 // 100, size // 2, 1 << 20, 20000, 1000, 64)]
        for core, kept in (kernels, 1000), (kernels, 64), *cuts_of_gdbs:
            result = self.explain_cut(core, kept)
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertIn("lists no threads", result.stderr)


class CoresOfCrashes(ExplainTest):
    parallel = True

    def setUp(self):
        need_kernel_cores()
        super().setUp()

    def explain_core(self, folder, thread_name):
        core = next(folder.glob("core*"))
        report = self.explain(f"--debug-dir={self.symbols}", core)
        core.unlink()
        (finding,), thread = report["findings"], thread_named(report, thread_name)
        self.assertEqual((finding["threads"], finding["core_file"]), ([thread["tid"]], str(core)))
        return finding, [frame.get("function") for frame in thread["frames"]]

    def die_unhandled(self, name, jdk=None):
        with Scenario(name, cflags=["-DUNHANDLED"]).start(jdk, java_flags=SMALL_JVM, prefix=WITH_CORES, settle=False) as jvm:
            wait_until(lambda: not jvm.running(), "the crash")
            return self.explain_core(jvm.folder, "victim")

    def test_the_fault_is_reported_and_not_the_abort_that_followed(self):
        wanted = ["Java_Crasher_crash", "Crasher.crash", "Crasher.callback", "Java_Crasher_enter", "Crasher.enter"]
        for jdk in jdks():
            with self.subTest(jdk=jdk.major):
                java = [jdk.tool("java"), *SMALL_JVM, "-Dpassword=SECRET", "-cp", build_classes()]
                run(*WITH_CORES, *java, "Crasher", self.library, "null", "SECRET", cwd=self.folder, errors="replace")
                finding, names = self.explain_core(self.folder, THREAD)
                self.assertEqual(
                    [finding[key] for key in ("signal", "code", "fault_address")], ["SIGSEGV", "SEGV_MAPERR", "0x8"]
                )
                self.assertEqual(finding["frame"]["line"], line_of("fault"))
                self.assertEqual([name for name in names if name in wanted], wanted)

    def test_a_stack_overflow_that_leaves_no_room_for_a_handler(self):
        for jdk in jdks():
            with self.subTest(jdk=jdk.major):
                finding, names = self.die_unhandled("crash-stack-overflow", jdk)
                self.assertEqual((finding["signal"], finding["frame"]["function"]), ("SIGSEGV", "descend"))
                self.assertIn("stack overflowed", finding["advice"])
                self.assertIn("Main.first", names)

    def test_a_crash_on_running_out_of_memory(self):
        (self.folder / "Hog.java").write_text("class Hog { public static void main(String[] a) { a = new String[1 << 27]; } }")
        run(default_jdk().tool("javac"), *QUICK_JAVAC, "Hog.java", cwd=self.folder, check=True)
        run(*WITH_CORES, default_jdk().tool("java"), *SMALL_JVM, "-XX:+CrashOnOutOfMemoryError", "Hog", cwd=self.folder)
        finding, names = self.explain_core(self.folder, "main")
        self.assertEqual(finding["java_frame"]["function"], "Hog.main")
        has_symbols = any("VMError" in name for name in filter(None, names))
        self.assertIn("ran out of Java memory" if has_symbols else "aborted", finding["advice"])

    def test_an_abort_that_no_handler_takes(self):
        finding, _ = self.die_unhandled("crash-uncaught-exception")
        self.assertEqual((finding["signal"], finding["code"]), ("SIGABRT", "SI_TKILL"))
        self.assertIn("exception was not caught", finding["advice"])


class SavedReports(ExplainTest):
    def test_a_report_from_a_stripped_host_gains_lines_and_loses_nothing(self):
        saved = self.explain(self.crash())
        self.library.unlink()
        text = json.dumps(saved)
        self.assertEqual(self.explain_all("-", input=f"{text}\n{json.dumps(saved, indent=2)}"), [saved, saved])
        self.assertEqual(self.explain_all("-", input=json.dumps([saved, saved], indent=2)), [saved, saved])

        report = self.explain(f"--debug-dir={self.symbols}", "-", input=text)
        self.assert_has_lines(report)
        self.assertNotRegex("\n".join(report["capture"]["warnings"]), "no source lines")
        self.assertEqual([report[key] for key in ("id", "process")], [saved[key] for key in ("id", "process")])
        self.assertEqual(report["findings"][0]["fingerprint"], saved["findings"][0]["fingerprint"])
        self.assertEqual(self.explain(f"--debug-dir={self.symbols}", "-", input=json.dumps(report)), report)

    def test_a_cut_report_and_the_one_after_it_are_both_read(self):
        whole = json.dumps(json.loads((ROOT / "tests/data/report-schema-1.json").read_text()))
        for size in range(len(whole) - 300, len(whole), 37):
            result = jhang("explain", "--format=json", "-", input=f"{whole[:size]}\n{whole}\n")
            cut, after = map(json.loads, result.stdout.splitlines())
            self.assertIn("cut short", " ".join(cut["capture"]["warnings"]))
            self.assertEqual((result.returncode, after["findings"]), (4, cut["findings"]))

    def test_a_report_that_is_cut_short_gives_what_is_there(self):
        saved = self.explain(self.crash())
        text = json.dumps(saved)
        report = self.explain("-", input=text[: text.index('"Crasher.enter"') + 5])
        self.assertEqual(report["findings"], saved["findings"])
        self.assertIn("Crasher.callback", functions(report))
        self.assertRegex("\n".join(report["capture"]["warnings"]), "cut short")


class BadInput(unittest.TestCase):
    def test_the_error_names_the_cause(self):
        core_header = b"\x7fELF\2\1\1".ljust(16, b"\0") + struct.pack("<HH", 4, 62)
        for content, message in (
            (b"", "is empty"),
            (b"Dear diary\n", "is not a thread dump, an hs_err log"),
            (bytes(range(256)) * 99, "is not a thread dump, an hs_err log"),
            (b"#\n# A fatal error has been detected by the Java Runtime Environment:\n", "says what happened"),
            (b'{"schema": 1, "threads": [{"ti', "JSON|report"),
            (gzip.compress(b"log"), r"zcat .*input \| jhang explain -"),
            (build_library().read_bytes(), "not a core dump"),
            (core_header, "core"),
        ):
            with self.subTest(message), scratch_folder() as folder:
                (folder / "input").write_bytes(content)
                result = jhang("explain", folder / "input")
                self.assertEqual((result.returncode, result.stdout), (1, ""))
                self.assertRegex(result.stderr, rf"^jhang: .*input.*({message})")

    def test_endless_input_meets_the_limit(self):
        result = jhang("explain", "/dev/zero")
        self.assertEqual(result.returncode, 1)
        self.assertIn("limit of 256 MiB", result.stderr)

    def test_a_missing_file_does_not_stop_the_others(self):
        result = jhang("explain", "/nonexistent", ROOT, ROOT / "tests/fuzz/seeds/tombstone/abort.txt")
        self.assertEqual(result.returncode, 4)
        self.assertRegex(result.stderr, "No such file.*\n.*Is a directory")
        self.assertIn("SIGABRT", result.stdout)

    def test_no_file_is_a_usage_error(self):
        self.assertEqual(jhang("explain").returncode, 2)
