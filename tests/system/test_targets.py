"""Targets in unusual states give what can be had, and those that cannot be inspected a clear error."""

import contextlib
import errno
import os
import re
import shutil
import unittest
from pathlib import Path

from support import (
    AS_NOBODY, JHANG, PROGRAMS, Sandbox, Scenario, background, compile_native, dump, frame_label, harm, held_threads,
    jhang, needs_root, report_faults, run, scratch_folder, thread_named, thread_states, wait_until,
)
from support.process import descendants

CYCLE = Scenario("native-mutex-abba")


@contextlib.contextmanager
def plain_program(*arguments, prefix=()):
    with scratch_folder() as folder:
        program = shutil.copy(compile_native(PROGRAMS / "plain.c", "plain", []), folder)
        with background(*prefix, program, *arguments) as process:
            process.wait_for("READY")
            yield process


def warnings(report):
    return "\n".join(report["capture"]["warnings"])


class Unusual(unittest.TestCase):
    parallel = True

    def assert_plain_cycle(self, report):
        pair = [thread_named(report, name) for name in ("left", "right")]
        found = [(finding["kind"], sorted(finding["threads"])) for finding in report["findings"]]
        self.assertEqual(found, [("deadlock", sorted(thread["tid"] for thread in pair))])
        self.assertIn("take_both", map(frame_label, pair[0]["frames"]))

    def test_no_jvm(self):
        with plain_program() as process:
            report = dump(process.pid)
            self.assertEqual(harm(process), [])
        self.assert_plain_cycle(report)
        self.assertIsNone(report["process"].get("jvm_version"))

    def test_first_thread_has_exited(self):
        with plain_program("leave") as process:
            wait_until(lambda: "Z" in thread_states(process.pid), "the first thread to exit")
            self.assert_plain_cycle(dump(process.pid))

    def test_jvm_without_hotspots_tables(self):
        with plain_program(compile_native(PROGRAMS / "freestanding.c", "libjvm.so", ["-shared"])) as process:
            report = dump(process.pid)
        self.assert_plain_cycle(report)
        self.assertRegex(warnings(report), "JVM|HotSpot")

    def test_under_valgrind(self):
        with plain_program(prefix=["valgrind", "-q", "--tool=none"]) as process:
            self.assertRegex(warnings(dump(process.pid)), "Valgrind")
            self.assertEqual(harm(process), [])

    def test_stopped_target_stays_stopped(self):
        with CYCLE.start() as jvm:
            jvm.pause()
            wait_until(lambda: set(thread_states(jvm.pid)) == {"T"}, "the JVM to stop")
            report = dump(jvm.pid)
            wait_until(lambda: set(thread_states(jvm.pid)) == {"T"}, "the JVM to be stopped still", timeout=10)
            jvm.resume()
            self.assertEqual(harm(jvm), [])
        self.assertIn("Java_Main_insert", map(frame_label, thread_named(report, "writer")["frames"]))
        self.assertRegex(warnings(report), "stopped")

    def test_stopped_healthy_target_is_no_finding(self):
        with Scenario("healthy-contended").start(settle=False) as jvm:
            wait_until(lambda: thread_states(jvm.pid).count("S") > 16, "the threads to queue")
            jvm.pause()
            wait_until(lambda: set(thread_states(jvm.pid)) == {"T"}, "the JVM to stop")
            self.assertEqual(dump(jvm.pid)["findings"], [])

    def test_already_traced(self):
        with CYCLE.start() as jvm:
            tids = os.listdir(f"/proc/{jvm.pid}/task")
            with background(compile_native(PROGRAMS / "tracer.c", "tracer", []), *tids) as tracer:
                tracer.wait_for("READY")
                self.assertIn(jvm.pid, held_threads(jvm.pid))
                self.assertEqual(report_faults(CYCLE, dump(jvm.pid)), [])
            self.assertEqual(harm(jvm), [])

    def test_container_on_a_kernel_without_nspid(self):
        scenario = Scenario("native-container")
        with Sandbox() as box, scratch_folder() as folder, scenario.start() as jvm:
            for status in [Path(f"/proc/{jvm.pid}/status"), *Path(f"/proc/{jvm.pid}/task").glob("*/status")]:
                older = folder / str(status).replace("/", "-")
                older.write_text(re.sub(r"^NS.*\n", "", status.read_text(), flags=re.M))
                run("mount", "--bind", older, status, sandbox=box, check=True)
            self.assertEqual(report_faults(scenario, dump(jvm.pid, sandbox=box)), [])

    @needs_root
    def test_own_jvm_without_root(self):
        with scratch_folder() as folder, CYCLE.start(prefix=AS_NOBODY) as jvm:
            result = run(*AS_NOBODY, shutil.copy(JHANG, folder), jvm.pid)
        if "Yama" in result.stderr:
            self.skipTest("Yama forbids it")
        self.assertEqual(result.returncode, 4, result.stderr)
        self.assertRegex(result.stdout, r"take_both.*native\.c")


class SharedLock(unittest.TestCase):
    """The first process of each container has the same id, which is all that the mutex records."""

    parallel = True
    CONTAINER = ["unshare", "--pid", "--fork", "--kill-child"]

    def setUp(self):
        self.box = self.enterContext(Sandbox(pids=True))
        self.file = self.enterContext(scratch_folder()) / "lock"

    def start(self, prefix, *arguments):
        program = compile_native(PROGRAMS / "shared-lock.c", "shared-lock", [])
        process = self.enterContext(background(*prefix, program, self.file, *arguments, sandbox=self.box))
        process.wait_for("READY")
        pid = descendants(process.pid)[-1]
        wait_until(lambda: thread_states(pid) == ["S"], "it to block")
        levels = re.search(r"NSpid:(.*)", Path(f"/proc/{pid}/status").read_text())[1].split()
        return levels[1]

    def kinds(self, pid):
        return [finding["kind"] for finding in dump(pid, sandbox=self.box)["findings"]]

    def test_an_owner_in_another_container_is_not_taken_for_a_thread_here(self):
        self.start(self.CONTAINER)
        self.assertEqual(self.kinds(self.start(self.CONTAINER)), ["stall"])

    def test_a_deadlock_inside_one_container(self):
        self.assertEqual(self.kinds(self.start(self.CONTAINER, "again")), ["deadlock"])


class Refused(unittest.TestCase):
    def assert_refused(self, result, *patterns):
        self.assertEqual((result.returncode, result.stdout), (1, ""), result.stderr)
        for pattern in patterns:
            self.assertRegex(result.stderr, pattern)

    def test_no_such_process(self):
        beyond_any_pid = "4194303"
        self.assert_refused(jhang(beyond_any_pid), beyond_any_pid, "(?i)no (such )?process")

    def test_too_few_open_files(self):
        with plain_program() as process:
            self.assert_refused(run("prlimit", "--nofile=12", JHANG, process.pid), "ulimit -n")

    def test_zombie(self):
        with background("true") as process:
            wait_until(lambda: thread_states(process.pid) == ["Z"], "a zombie")
            self.assert_refused(jhang(process.pid), "zombie")

    def test_32_bit_process(self):
        program = compile_native(PROGRAMS / "freestanding.c", "i386", ["-m32", "-nostdlib", "-static"])
        try:
            with background(program) as process:
                wait_until(lambda: thread_states(process.pid) == ["S"], "it to pause")
                self.assert_refused(jhang(process.pid), "32-bit")
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise
            self.skipTest("this kernel runs no 32-bit programs")

    @needs_root
    def test_another_users_process(self):
        with scratch_folder() as folder, plain_program() as process:
            self.assert_refused(run(*AS_NOBODY, shutil.copy(JHANG, folder), process.pid), "user|belongs to", "sudo")

    @needs_root
    def test_root_without_the_capability(self):
        with plain_program(prefix=AS_NOBODY) as process:
            result = run("setpriv", "--bounding-set=-sys_ptrace", "--inh-caps=-sys_ptrace", JHANG, process.pid)
            self.assert_refused(result, "CAP_SYS_PTRACE")
