"""Kernels as old as RHEL 7's and 8's: a filter refuses their missing calls, and mounts make their /proc files."""

import json
import re
import signal
import unittest
from pathlib import Path

from support import (
    JHANG, PROGRAMS, Sandbox, Scenario, background, compile_native, dump, harm, report_faults, run, scratch_folder,
)
from watching import CrashCase, report_in

IGNORING_ABORT = ["env", "--ignore-signal=ABRT"]


def under(kind):
    return [compile_native(PROGRAMS / "older-kernel.c", "older-kernel", []), kind]


def replace_files(box, pid, name, content):
    """Covers that file of each thread."""
    script = 'for file in /proc/$0/task/*/$1; do mount --bind "$2" "$file"; done'
    run("sh", "-ec", script, pid, name, content, sandbox=box, check=True)


class WithoutPidfd(CrashCase):
    def check_abort_and_crash(self, kind):
        self.configure("Action=abort")
        daemon = self.watch(prefix=under(kind))
        jvm = self.watched_jvm(daemon)
        jvm.tell("deadlock")
        self.assertEqual(jvm.popen.wait(60), -signal.SIGABRT, daemon.stderr())
        self.assertIn("jhang ended the process", self.expect("deadlock", "recovered")["MESSAGE"])
        self.crash(daemon)
        self.expect("deadlock", "recovered", "crash")

    def test_on_linux_3_10(self):
        self.check_abort_and_crash("3.10")

    def test_under_a_filter(self):
        self.check_abort_and_crash("no-pidfd")

    def test_a_jvm_that_outlives_sigabrt_is_killed_though_only_the_signal_is_refused(self):
        self.configure("Action=abort\nAbortTimeout=1s")
        jvm = self.jvm("deadlock", prefix=IGNORING_ABORT)
        self.watch(f"--pid={jvm.inner_pid}", prefix=under("no-pidfd-signal"))
        self.assertEqual(jvm.popen.wait(60), -signal.SIGKILL)

    def test_the_next_owner_of_a_doomed_pid_is_spared(self):
        self.configure("Action=abort\nAbortTimeout=5s")
        daemon, jvm = self.watch(prefix=under("4.18")), self.jvm("deadlock", prefix=IGNORING_ABORT)
        pid = jvm.inner_pid
        self.await_log(daemon, "sending SIGABRT")
        daemon.pause()
        jvm.stop(signal.SIGKILL)
        script = f"echo {pid - 1} >/proc/sys/kernel/ns_last_pid; sleep 6 & echo heir $!; wait $!; echo status $?"
        with background("sh", "-c", script, sandbox=self.box) as heir:
            heir.wait_for(f"heir {pid}\n")
            daemon.resume()
            self.expect("deadlock", "recovered")
            heir.wait_for("status 0")

    def test_no_signal_is_sent_if_nothing_can_make_sure_of_the_pid(self):
        self.configure("Action=kill")
        daemon, jvm = self.watch(prefix=under("4.18") + under("no-ptrace")), self.jvm("deadlock")
        self.await_log(daemon, "only ptrace makes sure of its pid")
        self.assertEqual(harm(jvm), [])
        jvm.tell("release")
        self.assertIn("moved on", self.expect("deadlock", "recovered")["MESSAGE"])


class OldFiles(CrashCase):
    def test_the_crash_log_of_a_container_is_found_without_nspid(self):
        container = ["prlimit", "--core=0", "unshare", "--pid", "--fork", "sh", "-c", '"$@"; true', "sh"]
        jvm = self.jvm(prefix=container)
        status = Path(f"/proc/{jvm.pid}/status").read_text()
        pid = re.search(r"NSpid:.*\t(\d+)\t\d+$", status, re.M)[1]
        older = self.folder / "status"
        older.write_text(re.sub(r"^Tgid:.*", f"Tgid:\t{pid}", re.sub(r"^NS.*\n", "", status, flags=re.M), flags=re.M))
        run("mount", "--bind", older, f"/proc/{pid}/task/{pid}/status", sandbox=self.box, check=True)
        self.await_log(self.watch(prefix=under("3.10")), f"watching {pid} ")
        jvm.tell("crash")
        self.assertEqual(self.expect("crash")["JHANG_PID"], pid)

    def test_a_stall_and_its_end_are_seen_with_zeros_in_schedstat(self):
        jvm = self.jvm("stall")
        (self.folder / "zeros").write_text("0 0 0\n")
        replace_files(self.box, jvm.inner_pid, "schedstat", self.folder / "zeros")
        self.watch()
        self.assertFalse(report_in(self.expect("stall"))["capture"]["partial"])
        jvm.tell("release")
        self.expect("stall", "recovered")


class Dumps(unittest.TestCase):
    parallel = True

    def test_the_holder_of_a_file_lock_is_named_without_statx(self):
        scenario = Scenario("native-ofd-lock")
        with scenario.start() as jvm:
            report = json.loads(run(*under("3.10"), JHANG, "dump", "--format=json", jvm.pid).stdout)
        self.assertEqual(report_faults(scenario, report), [])
        self.assertTrue(any(thread.get("wait", {}).get("owner_pid") for thread in report["threads"]))

    def test_contention_is_no_hang_with_zeros_in_schedstat(self):
        with Sandbox() as box, scratch_folder() as folder, Scenario("healthy-taking-turns").start() as jvm:
            (folder / "zeros").write_text("0 0 0\n")
            replace_files(box, jvm.pid, "schedstat", folder / "zeros")
            report = dump(jvm.pid, sandbox=box)
        self.assertEqual((report["findings"], report["capture"]["partial"]), ([], False))
