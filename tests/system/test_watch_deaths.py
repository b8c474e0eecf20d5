"""Deaths that leave no hs_err log. Kills for memory are provoked only in test_guest.py."""

import json
import os
import signal
import struct
import time
from pathlib import Path

from support import JHANG, PROGRAMS, background, compile_native, jhang, run, wait_until
from support.process import stat_fields
from watching import DEBUG_LOG, NOBODY, THRESHOLD, CrashCase, report_in

COREDUMP_MESSAGE_ID = "fc2e22bc6ee647b6b90729ab34a250b1"
# The shell becomes a program that never reaps its child.
NEGLECTED = ["sh", "-c", 'exec 3<&0; "$@" <&3 & exec sleep 600', "sh"]
FIRST_PROCESS = ["prlimit", "--core=0", "unshare", "--pid", "--fork", "--mount-proc"]


def under(kind):
    return [compile_native(PROGRAMS / "older-kernel.c", "older-kernel", []), kind]


class DeathCase(CrashCase):
    def finding(self, *kinds):
        return report_in(self.expect(*kinds))["findings"][0]

    def pretend_core_pattern(self, pattern):
        (self.folder / "core_pattern").write_text(f"{pattern}\n")
        run("mount", "--bind", self.folder / "core_pattern", "/proc/sys/kernel/core_pattern", sandbox=self.box, check=True)


class Signals(DeathCase):
    def test_an_abort_is_a_crash(self):
        jvm = self.watched_jvm(self.watch(), NOBODY)
        pid = self.end(jvm, "abort")
        entry = self.expect("crash")
        report = report_in(entry)
        (finding,) = report["findings"]
        self.assertEqual((finding["signal"], report["process"]["pid"], report["capture"]["source"]), ("SIGABRT", pid, "exit"))
        self.assertNotIn("core_file", finding)
        self.assertRegex(finding["advice"], r"called abort\(\).*standard error.*ulimit -c")
        for form in "text", "jstack", "dot", "html":
            explained = jhang("explain", f"--format={form}", "-", input=entry["JHANG_REPORT"])
            self.assertEqual(explained.returncode, 4, explained.stderr)
            self.assertRegex(explained.stdout, "CRASH.*SIGABRT")

    def test_the_heap_of_an_idle_jvm_is_known_without_its_counters(self):
        self.configure("Threshold=1h")
        daemon = self.watch()
        jvm = self.watched_jvm(daemon)
        time.sleep(3 * THRESHOLD)
        self.end(jvm, "abort")
        process = report_in(self.expect("crash"))["process"]
        self.assertEqual(process["heap_max"], 256 << 20)
        self.assertGreater(process["heap_used"], 0)

    def test_a_fault_whose_handler_was_replaced_is_a_crash(self):
        self.end(self.watched_jvm(self.watch()), "unhandled-crash")
        self.assertRegex(self.finding("crash")["advice"], "replaced its signal handler")

    def test_an_end_that_was_asked_for_is_none(self):
        daemon = self.watch()
        self.end(self.watched_jvm(daemon), "exit")
        self.end(self.watched_jvm(daemon), "native-exit")
        for number in signal.SIGTERM, signal.SIGKILL:
            self.watched_jvm(daemon).stop(number)
        for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM:
            jvm = self.watched_jvm(daemon, ["env", "--default-signal"], java_flags=["-Xrs"])
            self.assertEqual(jvm.stop(number), -number)
        self.expect_no_more()

    def test_nor_is_the_abort_of_an_action(self):
        self.configure("Action=abort")
        jvm = self.watched_jvm(self.watch())
        jvm.tell("deadlock")
        self.assertEqual(jvm.popen.wait(60), -signal.SIGABRT)
        self.expect_no_more("deadlock", "recovered")

    def test_another_programs_abort_of_a_hung_jvm_points_to_the_hang(self):
        jvm = self.watched_jvm(self.watch())
        jvm.tell("deadlock")
        hang = self.expect("deadlock")
        jvm.stop(signal.SIGABRT)
        self.assertIn(f"jhang info {hang['JHANG_ID'][:12]}", self.expect("deadlock", "recovered", "crash")["MESSAGE"])

    def test_a_crash_that_was_stuck_is_told_once(self):
        jvm = self.watched_jvm(self.watch())
        jvm.tell("stuck-crash")
        self.expect("crash")
        self.end(jvm, "abort")
        self.expect_no_more("crash", "recovered")

    def test_a_log_that_is_refused_is_mentioned_in_the_report(self):
        jvm = self.watched_jvm(self.watch(), NOBODY)
        (jvm.folder / f"hs_err_pid{jvm.inner_pid}.log").write_text("root's")
        self.end(jvm, "abort")
        self.assertIn("it belongs to user 0", self.expect("crash")["MESSAGE"])

    def test_the_first_process_of_a_container(self):
        # The kernel drops its SIGABRT, so abort() goes on to a fault, which the JVM logs.
        daemon = self.watch()
        for number, command in enumerate(("abort", "unhandled-crash"), 1):
            jvm = self.jvm(prefix=FIRST_PROCESS)
            self.await_log(daemon, "watching", count=number)
            self.assertEqual(self.end(jvm, command), 1)
            finding = self.finding(*["crash"] * number)
            self.assertEqual(("log_file" in finding, "called abort()" in finding["advice"]), (command == "abort",) * 2)

    def test_one_that_can_write_no_log_is_mentioned_but_not_guessed(self):
        daemon = self.watch()
        read_only = 'for place in /tmp "$PWD"; do mount --bind -o ro "$place" "$place"; done; cd "$PWD"; exec "$@"'
        jvm = self.jvm(prefix=[*FIRST_PROCESS, "sh", "-ec", read_only, "sh"])
        self.await_log(daemon, "watching")
        self.end(jvm, "crash")
        self.await_log(daemon, "it exited with 127")
        self.expect_no_more()

    def test_a_replicas_log_is_not_its_own(self):
        daemon = self.watch()
        flags = [f"-XX:ErrorFile={self.folder}/hs_err_pid%p.log"]
        crashing, healthy = (self.jvm(prefix=FIRST_PROCESS, java_flags=flags) for _ in range(2))
        self.await_log(daemon, "watching", count=2)
        self.end(crashing, "crash")
        self.assertEqual(self.finding("crash")["log_file"], f"{self.folder}/hs_err_pid1.log")
        self.end(healthy, "exit")
        self.expect_no_more("crash")

    def test_a_program_that_is_no_jvm_has_a_fingerprint_of_its_own(self):
        jvm = self.jvm(prefix=["prlimit", "--core=0"])
        with background("prlimit", "--core=0", "sleep", "600", sandbox=self.box) as other:
            wait_until(lambda: Path(f"/proc/{other.pid}/comm").read_text() == "sleep\n", "sleep")
            daemon = self.watch(f"--pid={jvm.inner_pid}", f"--pid={other.inner_pid}")
            self.await_log(daemon, "watching", count=2)
            self.end(jvm, "abort")
            first = self.finding("crash")
            other.stop(signal.SIGABRT)
            second = self.finding("crash", "crash")
        self.assertEqual(second["summary"], "SIGABRT ended the process")
        self.assertNotEqual(first["fingerprint"], second["fingerprint"])

    def test_a_real_time_daemon_lends_the_jvm_no_priority(self):
        if run("chrt", "--fifo", "1", "true").returncode:
            self.skipTest("real-time policies are refused here")
        jvm = self.watched_jvm(self.watch(prefix=["chrt", "--fifo", "1"]))
        self.expect_no_more()
        priority = stat_fields(jvm.pid)[15]
        self.assertEqual(int(priority), 20 + os.nice(0))

    def test_repeats_are_folded(self):
        self.configure("RateLimitBurst=1")
        daemon = self.watch(env=DEBUG_LOG)
        for _ in range(3):
            self.end(self.watched_jvm(daemon), "abort")
        self.await_log(daemon, "is folded", count=2)
        self.stop_cleanly(daemon)
        self.assertEqual(self.expect("crash", "crash")["JHANG_COUNT"], "2")


class OlderKernels(DeathCase):
    def test_an_unprivileged_daemon_reads_the_status_of_a_zombie(self):
        binary = self.folder / "jhang"
        binary.write_bytes(Path(JHANG).read_bytes())
        binary.chmod(0o755)
        argv = [*under("6.1"), *NOBODY, binary, "watch", f"--config={self.config}", "--output=stdout", "--format=json"]
        with background(*argv, sandbox=self.box, cwd=self.folder) as daemon:
            self.watched_jvm(daemon, [*NOBODY, *NEGLECTED]).tell("abort")
            daemon.wait_for("\n")
            self.assertEqual(json.loads(daemon.stdout())["findings"][0]["signal"], "SIGABRT")

    def test_a_prompt_parent_does_not_take_the_status_away(self):
        # Without a pidfd the end is noticed long after the reaping. On one CPU, the daemon goes before a nice JVM.
        one_cpu = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
        daemon = self.watch(prefix=[*one_cpu, *under("4.18")])
        jvm = self.watched_jvm(daemon, one_cpu, java_flags=["-Xms256m", "-XX:+AlwaysPreTouch"])
        for thread in Path(f"/proc/{jvm.pid}/task").iterdir():
            os.setpriority(os.PRIO_PROCESS, int(thread.name), 19)
        self.end(jvm, "abort")
        self.assertEqual(self.finding("crash")["signal"], "SIGABRT")

    def abort_unseen(self, daemon, jvm):
        daemon.pause()
        self.end(jvm, "abort")
        daemon.resume()
        self.await_log(daemon, "the kernel did not tell")

    def test_a_status_that_is_lost_is_not_guessed(self):
        daemon = self.watch(prefix=under("6.1"), env=DEBUG_LOG)
        self.abort_unseen(daemon, self.watched_jvm(daemon))
        self.expect_no_more()

    def log_core(self, pid, prefix=()):
        entry = f"MESSAGE=core\nMESSAGE_ID={COREDUMP_MESSAGE_ID}\nCOREDUMP_PID={pid}\nCOREDUMP_UID=0\n" \
            "COREDUMP_SIGNAL=6\nCOREDUMP_FILENAME=/var/lib/systemd/coredump/core.java\n"
        run(*prefix, "logger", "--journald", input=entry, sandbox=self.box, check=True)

    def test_but_systemd_coredump_may_know_it_unless_a_stranger_speaks_for_that(self):
        self.pretend_core_pattern("|/lib/systemd/systemd-coredump")
        daemon = self.watch(prefix=under("6.1"), env=DEBUG_LOG)
        for sender in NOBODY, ():
            jvm = self.watched_jvm(daemon)
            pid = jvm.inner_pid
            self.log_core(pid, sender)
            self.abort_unseen(daemon, jvm)
        self.expect_no_more("crash")
        self.assertIn(f"coredumpctl dump {pid} | jhang explain -", self.finding("crash")["advice"])


def core_of(pid):
    """The least that is a core: a thread's registers, and the process's description."""
    def note(kind, content):
        return struct.pack("<III8s", 5, len(content), kind, b"CORE") + content

    notes = note(1, bytes(512)) + note(3, struct.pack("<24xi108x", pid))
    machine = Path(JHANG).read_bytes()[18:20]
    header = struct.pack("<16sH2sIQQQIHHH6x", b"\x7fELF\2\1\1", 4, machine, 1, 0, 64, 0, 0, 64, 56, 1)
    return header + struct.pack("<IIQQQQQQ", 4, 0, 64 + 56, 0, 0, len(notes), 0, 4) + notes


class CoreFiles(DeathCase):
    def test_only_the_core_of_this_process_is_named(self):
        self.pretend_core_pattern("core.%e")
        daemon = self.watch()
        for number, content in enumerate((core_of, lambda pid: core_of(pid + 1), lambda pid: b"text" * 16), 1):
            jvm = self.watched_jvm(daemon)
            core = jvm.folder / f"core.java.{jvm.inner_pid}"
            core.write_bytes(content(jvm.inner_pid))
            self.end(jvm, "abort")
            self.assertEqual(self.finding(*["crash"] * number).get("core_file"), str(core) if number == 1 else None)

    def test_a_crash_with_a_log_and_a_core_is_not_told_to_keep_cores(self):
        self.pretend_core_pattern("core")
        daemon = self.watch()
        jvm = self.watched_jvm(daemon)
        daemon.pause()
        pid = self.end(jvm, "crash")
        (jvm.folder / "core").write_bytes(core_of(pid))
        daemon.resume()
        finding = self.finding("crash")
        self.assertEqual(finding["core_file"], str(jvm.folder / "core"))
        self.assertIn("log_file", finding)
        self.assertNotIn("Keep cores", finding["advice"])
