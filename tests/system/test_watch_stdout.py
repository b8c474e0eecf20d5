"""The daemon as a container runs it: entries on stdout, a state directory of its own, and perhaps no journal."""

import json
import re

from support import jhang, run, wait_until
from watching import WatchCase


def lines_of(daemon, count):
    wait_until(lambda: daemon.stdout().count("\n") >= count, f"{count} lines")
    return [json.loads(line) for line in daemon.stdout().splitlines()]


class Stdout(WatchCase):
    def watch_as_pod(self):
        return self.watch("--output=both", "--format=json", f"--state-dir={self.folder}/state")

    def test_each_entry_goes_once_to_both_across_a_restart(self):
        jvm = self.jvm("deadlock")
        first = self.watch_as_pod()
        (report,) = lines_of(first, 1)
        self.assertEqual(self.expect("deadlock")["JHANG_ID"], report["id"])
        first.stop()

        second = self.watch_as_pod()
        self.await_log(second, f'is already reported, and "jhang {jvm.inner_pid}" shows it anew')
        self.expect_no_more("deadlock")
        self.assertEqual(second.stdout(), "")
        jvm.tell("release")
        (recovery,) = lines_of(second, 1)
        self.assertEqual((recovery["id"], recovery["findings"]), (report["id"], []))
        self.expect("deadlock", "recovered")
        wait_until(lambda: not [*(self.folder / "state").iterdir()], "the state file to go")

    def test_no_journal_is_no_fault_and_holds_back_no_action(self):
        run("mount", "-t", "tmpfs", "tmpfs", "/run/systemd/journal", sandbox=self.box, check=True)
        self.stack.callback(run, "umount", "/run/systemd/journal", sandbox=self.box)
        self.configure("Action=kill")
        jvm = self.jvm("deadlock")
        daemon = self.watch_as_pod()
        jvm.popen.wait(60)
        report, recovery = lines_of(daemon, 2)
        self.assertEqual(report["findings"][0]["kind"], "deadlock")
        self.assertIn("jhang ended the process", recovery["recovered"]["summary"])
        self.assertNotIn("journal", daemon.stderr())

    def test_the_log_of_a_pod_reads_as_its_reports_and_their_ends(self):
        jvm = self.jvm("deadlock")
        daemon = self.watch_as_pod()
        lines_of(daemon, 1)
        jvm.tell("release")
        entries = lines_of(daemon, 2)
        for prefix in ("", "2026-12-31T03:12:09.5Z ", "[pod/jhang-x7k2p/jhang] "):
            log = "".join(prefix + line for line in (daemon.stderr() + daemon.stdout()).splitlines(keepends=True))
            result = jhang("explain", "-", input=log)
            self.assertEqual((result.returncode, result.stderr), (4, ""))
            self.assertEqual(re.findall(r"^([A-Z ]+) in \d+ ", result.stdout, re.M), ["DEADLOCK", "RECOVERED"])
            self.assertEqual(json.loads(jhang("explain", "--format=json", "-", input=log).stdout.splitlines()[1]), entries[1])

    def test_a_name_in_a_message_cannot_pass_for_a_report(self):
        jvm = self.jvm("deadlock")
        report = jhang(jvm.inner_pid, "--format=json", sandbox=self.box).stdout.strip()
        for prefix in ("", "[pod/jhang-x7k2p/jhang] ", "Dec 31 03:12:09 node1 jhang[7]: "):
            self.assertEqual(jhang("explain", "-", input=prefix + report).returncode, 4)
            for name in (report, f"a: {report}"):
                result = jhang("explain", "-", input=f"{prefix}jhang: watching 7 ({name}.jar)")
                self.assertEqual((result.returncode, result.stdout), (1, ""))
                self.assertIn("holds no JSON report", result.stderr)

    def test_a_state_directory_that_cannot_serve_is_refused(self):
        (self.folder / "open").mkdir()
        (self.folder / "open").chmod(0o777)
        for name, message in (("open", "others can write to .*with mode 0700"), ("no/such", "No such file")):
            result = jhang("watch", "--output=stdout", f"--state-dir={self.folder / name}", sandbox=self.box)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, message)
