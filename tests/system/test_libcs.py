"""Targets on other C libraries: old and new glibc, and musl.

If $JHANG is linked statically, it runs in the target's root, and so on that glibc itself.
"""

import functools
import json
import os
import re
import resource
import shutil
import signal
import time
import unittest
from pathlib import Path

from support import (
    JHANG, PROGRAMS, SUPPORT, Jdk, Scenario, background, compile_native, harm, needs_root, report_faults, rounds, run,
    scenarios, scratch_folder, thread_named, thread_states, wait_until,
)
from support.process import descendants
from support.settings import CACHE
from support.settings import long_form
from test_explain import need_kernel_cores

WITH_LIBC = SUPPORT / "with-libc"
WAITS = PROGRAMS / "libcs/waits.c"
STALL, DEADLOCK = 3, 4

# For each waiter of the scene "all": its wait, the object, and the owner.
ALL_WAITS = {
    "joins": ("join", None, "holds_plain"),
    "wants_plain": ("mutex", "plain", "holds_plain"),
    "wants_checked": ("mutex", "checked", "holds_checked"),
    "second_writer": ("rwlock", "written", "writes"),
    "late_reader": ("rwlock", "written", "writes"),
    "late_writer": ("rwlock", "being_read", "reads"),
    "prints": ("mutex", "stdio lock of stderr", "holds_stream"),
    "wants_permit": ("semaphore", "permits", None),
    "consumes": ("condvar", "queue+0x40", None),
    "arrives": ("barrier", "barrier", None),
    "wants_once": ("once", "once", "initialises"),
}


@functools.cache
def compiler_for(libc, name="gcc"):
    return run(WITH_LIBC, "--compiler", libc, name, timeout=900, check=True).stdout.strip()


@functools.cache
def enter(libc):
    """What a command is prefixed with to run on that glibc."""
    run(WITH_LIBC, libc, "/bin/sh", "-c", ":", timeout=900, check=True)
    return [WITH_LIBC, libc]


def jhang_for(libc):
    is_static = "INTERP" not in run("readelf", "-l", JHANG, check=True).stdout
    return [*enter(libc), JHANG] if libc and is_static else [JHANG]


def waits_in(report):
    names = {thread["tid"]: thread["name"] for thread in report["threads"]}
    return [(thread["name"], (wait["kind"], wait.get("object"), names.get(wait.get("owner"))))
            for thread in report["threads"] if (wait := thread.get("wait"))]


def findings_in(report):
    names = {thread["tid"]: thread["name"] for thread in report["threads"]}
    return [(finding["kind"], sorted(names[tid] for tid in finding["threads"])) for finding in report["findings"]]


class Scenes:
    """What holds on every C library."""

    libc = None  # as with-libc takes it
    name = None  # a regex for what the report calls it
    waits = ALL_WAITS

    def program(self):
        return compile_native(WAITS, "waits", [], compiler_for(self.libc) if self.libc else None)

    def start(self, scene, *options):
        self.folder = self.enterContext(scratch_folder())
        program = shutil.copy(self.program(), self.folder)
        root = enter(self.libc) if self.libc else []
        process = self.enterContext(background(*root, program, scene, *options, cwd=self.folder))
        process.wait_for("READY")
        process.pid = descendants(process.pid)[-1]
        for _ in range(3 * ("healthy" not in scene)):
            wait_until(lambda: "R" not in thread_states(process.pid), "every thread to block")
            time.sleep(0.05)
        return process

    def report(self, status, *arguments):
        result = run(*jhang_for(self.libc), *arguments, "--format=json")
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return json.loads(result.stdout)

    def dump(self, scene, status):
        return self.report(status, "dump", self.start(scene).pid)

    def check_all_waits(self, report):
        self.assertEqual({name: wait for name, wait in waits_in(report) if name in self.waits}, self.waits)
        self.assertEqual({finding["kind"] for finding in report["findings"]}, {"stall"})

    def test_each_wait_has_its_name_its_owner_and_a_whole_stack(self):
        report = self.dump("all", STALL)
        self.assertRegex(report["process"]["libc"], self.name)
        self.assertEqual(report["capture"]["warnings"], [])
        self.check_all_waits(report)
        for thread in report["threads"]:
            functions = [frame.get("function") for frame in thread["frames"]]
            self.assertIn("main" if thread["name"] == "waits" else f"run_{thread['name']}", functions)
            self.assertNotIn("stack_note", thread)

    @needs_root
    def test_in_a_container_where_the_joiner_is_thread_2_and_the_program_is_deleted(self):
        process = self.start("all", "as-pid-1")
        os.unlink(self.folder / "waits")
        report = self.report(STALL, "dump", process.pid)
        status = Path(f"/proc/{thread_named(report, 'joins')['tid']}/status").read_text()
        self.assertRegex(status, r"NSpid:.*\t2\n")
        self.check_all_waits(report)

    def test_a_core_has_the_same_waits(self):
        """The kernel writes it, since gcore gives up on a stack with a guard page inside, as new glibc has."""
        need_kernel_cores()
        root = f"/proc/{self.start('none').pid}/root"
        process = self.start("all")
        resource.prlimit(process.pid, resource.RLIMIT_CORE, 2 * (resource.RLIM_INFINITY,))
        process.stop(signal.SIGABRT)
        result = run(JHANG, "explain", "--format=json", f"--sysroot={root}", next(self.folder.glob("core*")))
        report = json.loads(result.stdout)
        for thread in report["threads"]:
            started = [frame["function"] for frame in thread["frames"] if frame.get("function", "").startswith("run_")]
            thread["name"] = started[0].removeprefix("run_") if started else "waits"
        self.assertEqual({name: wait for name, wait in waits_in(report) if name in self.waits}, self.waits)

    def test_a_cycle_of_mutexes_is_a_deadlock(self):
        self.assertEqual(findings_in(self.dump("cycle", DEADLOCK)), [("deadlock", ["left", "right"])])

    def test_a_mutex_whose_owner_has_ended_is_abandoned(self):
        self.assertEqual(findings_in(self.dump("abandoned", DEADLOCK)), [("abandoned", ["wants_checked"])])

    def test_a_priority_inheriting_mutex_that_the_kernel_refuses_has_its_owner(self):
        self.assertEqual(findings_in(self.dump("inheriting-cycle", DEADLOCK)), [("deadlock", ["left", "right"])])
        self.assertEqual(findings_in(self.dump("inheriting-abandoned", DEADLOCK)), [("abandoned", ["wants_checked"])])
        self.assertEqual(self.dump("inheriting-healthy", 0)["findings"], [])

    def test_after_a_broadcast_only_the_signaller_holds_the_mutex(self):
        report = self.dump("broadcast", STALL)
        self.assertIn(("at_gate", ("mutex", "gate_lock", "opens_gate")), waits_in(report))
        self.assertEqual(findings_in(report), [("stall", ["opens_gate"])])

    def test_an_abort_that_is_stuck_in_its_handler_is_a_crash(self):
        report = self.dump("aborts", DEADLOCK)
        self.assertEqual(findings_in(report), [("crash", ["asserts"])])
        self.assertIn("run_asserts", [frame.get("function") for frame in thread_named(report, "asserts")["frames"]])

    @unittest.skipUnless(os.uname().machine == "x86_64", "the dispatcher is written for x86-64")
    def test_a_dispatcher_in_assembly_is_not_the_start_of_its_thread(self):
        thread = thread_named(self.dump("dispatcher", 0), "dispatches")
        functions = [frame.get("function") for frame in thread["frames"]]
        self.assertEqual(functions[functions.index("dispatch"):][:3], ["dispatch", "dispatches", "run_dispatches"])

    def test_threads_that_take_turns_or_idle_are_healthy(self):
        self.assertEqual(self.dump("healthy", 0)["findings"], [])


class GlibcScenes(Scenes):
    def test_the_allocators_lock_has_its_owner(self):
        waits = [wait for name, wait in waits_in(self.dump("allocator", STALL)) if name == "trims_memory"]
        self.assertEqual(waits, 2 * [("mutex", "malloc arena lock", "counts_memory")])


@needs_root
class Glibc217(GlibcScenes, unittest.TestCase):
    libc, name = "2.17", r"glibc 2\.17"


@needs_root
@long_form
class Glibc228(GlibcScenes, unittest.TestCase):
    libc, name = "2.28", r"glibc 2\.28"


@needs_root
class GlibcSid(GlibcScenes, unittest.TestCase):
    libc, name = "sid", r"glibc 2\.(4[3-9]|[5-9]\d)"


class MuslScenes(Scenes):
    name = "musl"
    waits = {**ALL_WAITS, "arrives": ("barrier", None, None)}

    def test_a_cycle_through_a_recorded_and_an_inferred_owner_is_a_deadlock(self):
        report = self.dump("mixed-cycle", DEADLOCK)
        self.assertEqual(findings_in(report), [("deadlock", ["checked_first", "plain_first"])])
        self.assertTrue(thread_named(report, "checked_first")["wait"]["inferred"])
        self.assertFalse(thread_named(report, "plain_first")["wait"]["inferred"])

    def test_a_cycle_through_a_waiter_that_a_broadcast_has_signalled_is_a_deadlock(self):
        for scene in "requeued", "requeued-checked", "behind-requeued":
            with self.subTest(scene):
                report = self.dump(scene, DEADLOCK)
                self.assertIn(("waits_holding", ("mutex", "gate_lock", "wakes_first")), waits_in(report))
                self.assertEqual(findings_in(report), [("deadlock", ["waits_holding", "wakes_first"])])

    def test_a_waiter_that_is_not_signalled_does_not_wait_for_the_mutex(self):
        for scene, status in ("one-signalled", STALL), ("none-signalled", 0):
            with self.subTest(scene):
                self.assertIn(("waits_holding", ("condvar", "gate", None)), waits_in(self.dump(scene, status)))


class Musl(MuslScenes, unittest.TestCase):
    """As Debian's musl-gcc links it, with no index of the program's unwind tables."""

    def program(self):
        return compile_native(WAITS, "waits", [], "musl-gcc")

    def test_a_waiter_on_a_condition_variable_keeps_its_other_mutex(self):
        self.assertIn(("wants_plain", ("mutex", "plain", "waits_holding")), waits_in(self.dump("nested-wait", STALL)))

    def test_a_thread_that_will_take_a_mutex_in_another_library_does_not_hold_it(self):
        for tables in "-fasynchronous-unwind-tables", "-fno-asynchronous-unwind-tables":
            with self.subTest(tables):
                flags = ["-shared", "-foptimize-sibling-calls", "-fno-unwind-tables", tables]
                library = compile_native(PROGRAMS / "libcs/relock.c", "librelock.so", flags, "musl-gcc")
                self.program = functools.partial(
                    compile_native, WAITS, "waits", [], "musl-gcc", ["-Wl,--no-as-needed", library])
                waits = waits_in(self.dump("relocked", STALL))
                self.assertIn(("lets_go", ("mutex", "checked", "takes_both")), waits)
                self.assertIn(("takes_both", ("mutex", "plain", None)), waits)

    def test_the_daemon_reports_a_cycle_and_not_its_healthy_twin(self):
        pids = [self.start(scene).pid for scene in ("healthy", "cycle")]
        options = ["--interval=500ms", "--threshold=2s", "--output=stdout", "--format=json"]
        with background(JHANG, "watch", *(f"--pid={pid}" for pid in pids), *options) as watcher:
            wait_until(lambda: watcher.stdout() or not watcher.running(), "a report")
            time.sleep(3)  # time for a false alarm
            self.assertEqual(watcher.stop(), 0, watcher.stderr())
            reports = [json.loads(line) for line in watcher.stdout().splitlines()]
        self.assertEqual([findings_in(report) for report in reports], [[("deadlock", ["left", "right"])]])


class MuslAsOnAlpine(MuslScenes, unittest.TestCase):
    """Debian's library under Alpine's name, and a program that is linked as Alpine's are."""

    def program(self):
        loader = CACHE / "musl" / f"ld-musl-{os.uname().machine}.so.1"
        if not loader.exists():
            loader.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(f"/lib/{loader.name}", loader)
        link = [f"-Wl,--dynamic-linker={loader},--eh-frame-hdr,--build-id,-z,now"]
        return compile_native(WAITS, "waits", ["-Os", "-fno-plt", "-fstack-protector-strong"], "musl-gcc", link)


class MuslStatic(MuslScenes, unittest.TestCase):
    def program(self):
        return compile_native(WAITS, "waits", ["-static"], "musl-gcc")

    def test_without_symbols_a_cycle_is_still_a_stall(self):
        self.program = lambda: compile_native(WAITS, "waits", ["-static", "-s"], "musl-gcc")
        report = self.dump("cycle", STALL)
        self.assertEqual([wait for name, wait in waits_in(report) if name != "waits"], 2 * [("mutex", None, None)])

    def test_without_symbols_a_cycle_of_priority_inheriting_mutexes_is_a_deadlock(self):
        self.program = lambda: compile_native(WAITS, "waits", ["-static", "-s"], "musl-gcc")
        self.assertEqual(findings_in(self.dump("inheriting-cycle", DEADLOCK)), [("deadlock", ["left", "right"])])


class GlibcStatic(unittest.TestCase):
    libc = None
    start, report, dump = Scenes.start, Scenes.report, Scenes.dump

    def program(self):
        return compile_native(WAITS, "waits", ["-static", "-s"])

    def test_a_cycle_of_mutexes_is_a_deadlock_and_its_healthy_twin_is_quiet(self):
        self.assertEqual(findings_in(self.dump("cycle", DEADLOCK)), [("deadlock", ["left", "right"])])
        self.assertEqual(self.dump("healthy", 0)["findings"], [])


class ScenarioOn(Scenario):
    """Its native code is built for that glibc, and its JVM runs there."""

    def __init__(self, libc, name):
        super().__init__(name)
        self.libc = libc
        self.expect.setdefault("compiler", compiler_for(libc, "g++" if self.sources(".cpp") else "gcc"))

    def command(self, jdk, java_flags=(), arguments=()):
        command = super().command(jdk, java_flags, arguments)
        java = command.index(jdk.tool("java"))
        return [*command[:java], *enter(self.libc), *command[java:]]


@needs_root
class Jvms(unittest.TestCase):
    parallel = True

    def check(self, libc, name):
        jdk = Jdk(21)
        if CACHE not in jdk.home.parents:
            self.skipTest("needs conda-forge's JDK 21, which runs on any glibc")
        scenario = ScenarioOn(libc, name)
        if not scenario.runs_on(jdk):
            self.skipTest("needs another JDK than 21")
        if name == "mixed-jna" and libc != "sid":
            self.skipTest("Debian's JNA needs a newer glibc")
        # Some launchers ask gcc where its libraries are.
        tools = self.enterContext(scratch_folder())
        (tools / "gcc").symlink_to(compiler_for(libc))
        shared = ["/usr/lib/debug", "/usr/lib/gcc", "/usr/share/java", *map(str, Path("/usr/lib").glob("*/jni"))]
        env = {"SHARED_FOLDERS": ":".join(shared), "PATH": f"{tools}:{os.environ['PATH']}"}
        with scenario.start(jdk, env=env) as jvm:
            report = json.loads(run(*jhang_for(libc), "dump", "--format=json", jvm.pid).stdout)
            faults = report_faults(scenario, report) + harm(jvm)
        self.assertFalse(faults, "\n" + "\n".join(faults))


def make_test(libc, name):
    def test(self):
        self.check(libc, name)

    test.busy = Scenario(name).expect.get("busy", False)
    return test


def add_jvm_tests():
    every = [scenario.name for scenario in scenarios() if scenario.name.startswith(("native-", "mixed-", "crash-"))]
    short = {
        "2.17": ["native-condvar-holding-lock", "native-inheriting-mutex-refused", "native-rwlock-cycle"],
        "sid": ["crash-handler-in-malloc", "crash-two-threads", "native-join-cycle"],
    }
    for libc, names in rounds(short, dict.fromkeys(["2.17", "2.28", "sid"], every)).items():
        for name in names:
            setattr(Jvms, re.sub(r"\W", "_", f"test_{libc}_{name}"), make_test(libc, name))


add_jvm_tests()
