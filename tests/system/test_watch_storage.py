"""No report is lost when the journal fails, and no JVM is ended before its report is stored."""

import contextlib
import json
import os
import shutil
import signal
import time
from pathlib import Path

from support import JHANG, background, jhang, run, wait_until
from support.process import descendants, stat_fields
from watching import DEBUG_LOG, NOBODY, THRESHOLD, CrashCase, report_in

KEPT = "/run/jhang/reports"
SYS_SENDMSG = 46

FILL_THE_SOCKET = """
import socket
sender = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
sender.setblocking(False)
while True:
    sender.sendto(b"MESSAGE=x", "/run/systemd/journal/socket")
"""


class StorageCase(CrashCase):
    def shell(self, script):
        return run("sh", "-c", script, sandbox=self.box, check=True).stdout

    def kept(self):
        return [f"{KEPT}/{name}" for name in run("ls", KEPT, sandbox=self.box).stdout.split()]

    def fill_the_state_directory(self):
        self.shell("mkdir /run/jhang; mount -t tmpfs -o size=1m,mode=700 none /run/jhang; fallocate -l 1m /run/jhang/fill")

    def journald(self):
        holder = int(stat_fields(self.box.member)[1])
        return next(p for p in descendants(holder) if Path(f"/proc/{p}/comm").read_text() == "systemd-journal\n")

    def end_journald(self):
        os.kill(self.journald(), signal.SIGKILL)

    def start_journald(self):
        """With settings under which it stores everything."""
        self.shell("sed -i /MaxLevelStore/d /etc/systemd/journald.conf")
        journald = ["setpriv", "--bounding-set", "-audit_control,-audit_read", "/lib/systemd/systemd-journald"]
        self.stack.enter_context(background(*journald, sandbox=self.box))
        wait_until(lambda: run("journalctl", "--sync", sandbox=self.box).returncode == 0, "journald")

    @contextlib.contextmanager
    def stalled_journald(self, full=False):
        journald = self.journald()
        os.kill(journald, signal.SIGSTOP)
        try:
            for _ in range(4 * full):
                run("python3", "-c", FILL_THE_SOCKET, sandbox=self.box)
            yield
        finally:
            os.kill(journald, signal.SIGCONT)

    def assert_spared(self, *jvms):
        time.sleep(4 * THRESHOLD)
        for jvm in jvms:
            self.assertTrue(jvm.running())


class Dropped(StorageCase):
    """journald takes every entry and stores none, as when it is full."""

    journald_conf = "MaxLevelStore=emerg"

    def test_the_report_is_kept_before_the_kill_and_sent_later(self):
        self.configure("Action=kill")
        self.watch()
        jvm = self.jvm("deadlock")
        self.assertEqual(jvm.popen.wait(60), -signal.SIGKILL)
        (path,) = self.kept()
        report = json.loads(self.shell(f"cat {path}"))
        for command in ("list", "info"):
            self.assertIn(f"jhang explain {path}", jhang(command, sandbox=self.box).stderr)
        self.assertRegex(jhang("explain", path, sandbox=self.box).stdout, "^DEADLOCK in")

        self.end_journald()
        self.start_journald()
        entry = wait_until(lambda: self.box.entries("JHANG_KIND=deadlock"), "the report")[0]
        self.assertEqual(report_in(entry), report)
        self.assertNotIn("OBJECT_PID", entry)
        wait_until(lambda: not self.kept(), "the copy to go")
        self.assertEqual(jhang("list", sandbox=self.box).stderr, "")

    def test_no_action_while_the_report_is_stored_nowhere(self):
        self.configure("Action=kill")
        self.fill_the_state_directory()
        daemon, jvm = self.watch(), self.jvm("deadlock")
        self.await_log(daemon, "stored nowhere, and no Action= follows")
        self.assert_spared(jvm)
        self.assertEqual(self.kept(), [])
        self.shell("rm /run/jhang/fill")
        self.assertEqual(jvm.popen.wait(60), -signal.SIGKILL)
        self.assertEqual(len(self.kept()), 1)

    def test_no_kept_report_gives_way_to_another(self):
        self.configure("Action=kill")
        self.shell(f"mkdir -p -m 700 {KEPT}; for id in $(seq 100); do echo '{{}}' >{KEPT}/$id.json; done")
        before = self.kept()
        daemon, jvm = self.watch(), self.jvm("deadlock")
        self.await_log(daemon, "it is full")
        self.assert_spared(jvm)
        self.assertEqual(self.kept(), before)

    def test_an_entry_that_waits_holds_up_no_other_report(self):
        self.configure("Action=kill")
        daemon = self.watch()
        for count in (1, 2):
            self.assertEqual(self.jvm("deadlock").popen.wait(60), -signal.SIGKILL)
            self.assertEqual(len(self.kept()), count)
        self.assertNotIn("is not stored", daemon.stderr())  # the first hang's end is still being tried

    def test_stdout_counts_as_stored(self):
        self.configure("Action=kill")
        daemon = self.watch("--output=stdout")
        self.assertEqual(self.jvm("deadlock").popen.wait(60), -signal.SIGKILL)
        self.assertIn("DEADLOCK in", daemon.stdout())
        self.assertEqual(self.kept(), [])


class Filtered(StorageCase):
    """journald stores grave reports, but no lesser ones and no end of a hang."""

    journald_conf = "MaxLevelStore=warning"

    def test_reports_that_it_never_takes_hold_up_no_other(self):
        healthy, hung = self.jvm(), self.jvm("deadlock")

        def report_on(jvm):
            return json.loads(jhang("--format=json", "--window=0", jvm.inner_pid, sandbox=self.box).stdout)

        wait_until(lambda: report_on(hung)["findings"], "the deadlock")
        self.shell(f"mkdir -p -m 700 {KEPT}")
        for age, jvm in enumerate([hung, *[healthy] * 4]):
            report = report_on(jvm)
            path = f"{KEPT}/{report['id']}.json"
            run("sh", "-c", f"cat >{path}; touch -d -{age}min {path}", input=json.dumps(report), sandbox=self.box)
        self.watch(f"--pid={healthy.inner_pid}")
        self.expect("deadlock")
        wait_until(lambda: len(self.kept()) == 4, "the copy to go")

    def test_a_report_passes_the_end_of_a_hang_that_was_dropped(self):
        self.configure("Action=kill")
        daemon = self.watch()
        self.assertEqual(self.jvm("deadlock").popen.wait(60), -signal.SIGKILL)
        self.await_log(daemon, "will be tried again")
        self.assertEqual(self.jvm("deadlock").popen.wait(60), -signal.SIGKILL)
        self.expect("deadlock", "deadlock")
        self.assertNotIn("is kept as", daemon.stderr())


class Outages(StorageCase):
    def test_a_journal_that_works_leaves_nothing_to_keep(self):
        self.configure("Action=kill")
        self.fill_the_state_directory()
        self.watch()
        self.assertEqual(self.jvm("deadlock").popen.wait(60), -signal.SIGKILL)
        self.expect("deadlock", "recovered")

    def test_a_stalled_journald_stops_no_watching_and_allows_no_action(self):
        self.configure("Action=kill")
        self.fill_the_state_directory()
        daemon = self.watch()
        with self.stalled_journald(full=True):
            first = self.jvm("deadlock")
            self.await_log(daemon, "will be tried again")
            self.await_watch(daemon, self.jvm("stall"))
            self.assert_spared(first)
        wait_until(lambda: len(self.kinds()) == 3, "both reports, and the end of the first hang")
        self.assertCountEqual(self.kinds(), ["deadlock", "stall", "recovered"])

    def test_an_entry_that_arrives_late_is_not_sent_twice(self):
        daemon = self.watch()
        with self.stalled_journald():
            self.jvm("deadlock")
            self.await_log(daemon, "is kept as")
            time.sleep(6)
        wait_until(lambda: not self.kept(), "the copy to go")
        self.expect_no_more("deadlock")

    def test_a_report_and_its_end_wait_for_journald_to_come_back(self):
        daemon, jvm = self.watch(), self.jvm()
        self.await_watch(daemon, jvm)
        self.end_journald()
        jvm.tell("deadlock")
        self.await_log(daemon, "is kept as")
        jvm.tell("release")
        self.await_log(daemon, "will be tried again")
        self.start_journald()
        self.expect("deadlock", "recovered")

    def test_a_counted_crash_is_kept_at_a_stop_while_another_entry_waits(self):
        self.configure("RateLimitBurst=1")
        daemon = self.watch(env=DEBUG_LOG)
        self.crash(daemon, 3)
        self.await_log(daemon, "is folded", count=2)
        jvm = self.jvm("deadlock")
        self.expect("crash", "deadlock")
        self.end_journald()
        jvm.tell("release")
        self.await_log(daemon, "will be tried again")

        self.stop_at_once(daemon)  # so the crash reaches the outbox as the daemon ends
        self.assertEqual(daemon.popen.wait(60), 0, daemon.stderr())
        self.assertIn("stands for 2 crashes", daemon.stderr())
        self.assertEqual(len(self.kept()), 1)

    def test_what_is_unsent_at_a_stop_is_sent_by_the_next_daemon(self):
        daemon = self.watch()

        def is_sending():
            with contextlib.suppress(OSError):
                calls = [Path(f"/proc/{child}/syscall").read_text() for child in descendants(daemon.pid)[1:]]
                return any(call.startswith(f"{SYS_SENDMSG} ") for call in calls)

        with self.stalled_journald(full=True):
            self.jvm("deadlock")
            wait_until(is_sending, "a child to block on the journal")
            self.stop_cleanly(daemon)
        (path,) = self.kept()
        self.watch()
        self.assertEqual(self.expect("deadlock")["JHANG_ID"], Path(path).stem)
        self.expect_no_more("deadlock")

    def test_stderr_does_not_count_as_stored(self):
        self.configure("Action=kill")
        self.fill_the_state_directory()
        self.end_journald()
        daemon, jvm = self.watch(), self.jvm("deadlock")
        self.await_log(daemon, "stored nowhere")
        self.assert_spared(jvm)
        self.shell("rm /run/jhang/fill")
        self.assertEqual(jvm.popen.wait(60), -signal.SIGKILL)
        self.assertEqual(len(self.kept()), 1)
        self.assertEqual(daemon.stderr().count("DEADLOCK in"), 1)

    def test_a_report_that_cannot_wait_for_room_is_given_up_aloud(self):
        self.configure("Action=kill")
        self.fill_the_state_directory()
        self.end_journald()
        jvms = [self.jvm("deadlock") for _ in range(4)]
        daemon = self.watch(prefix=["prlimit", "--nofile=32:32"])
        self.await_log(daemon, "so no Action= follows: descriptors are short")
        self.assert_spared(*jvms)

    def test_a_user_who_cannot_read_the_journal_keeps_a_copy_and_sends_once(self):
        self.configure("Action=kill")
        self.shell("install -d -o nobody /run/user")
        argv = [*NOBODY, shutil.copy(JHANG, self.folder), "watch", f"--config={self.config}"]
        with background(*argv, sandbox=self.box, cwd=self.folder, env={"XDG_RUNTIME_DIR": "/run/user"}):
            self.assertEqual(self.jvm("deadlock", prefix=NOBODY).popen.wait(60), -signal.SIGKILL)
            entry = self.expect("deadlock", "recovered")
            self.assertEqual(self.shell("ls /run/user/jhang/reports"), f"{entry['JHANG_ID']}.json\n")
            self.expect_no_more("deadlock", "recovered")
