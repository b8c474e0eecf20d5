"""SYSTEMD_LOG_LEVEL=debug says what was passed over, and changes nothing else."""

import json
import unittest

from support import JHANG, ROOT, Scenario, jhang, run, thread_named
from watching import DEBUG_LOG, WatchCase


class Dump(unittest.TestCase):
    parallel = True

    def dump(self, jvm, env):
        result = jhang("--format=json", "--window=0", jvm.pid, env=env)
        return json.loads(result.stdout), result.stderr.splitlines()

    def test_it_is_off_unless_asked_for(self):
        with Scenario("native-stripped-library").start() as jvm:
            quiet, nothing = self.dump(jvm, {"SYSTEMD_LOG_LEVEL": "info"})
            report, lines = self.dump(jvm, {"SYSTEMD_LOG_LEVEL": "7"})
        self.assertEqual(nothing, [])
        self.assertEqual(report["findings"][0]["fingerprint"], quiet["findings"][0]["fingerprint"])
        self.assertEqual(report["capture"]["warnings"], quiet["capture"]["warnings"])
        self.assertTrue(lines and all(line.startswith("jhang: debug: ") for line in lines), lines)
        self.assertEqual(len(lines), len(set(lines)))

    def test_debug_files_and_frames(self):
        with Scenario("native-stripped-library").start() as jvm:
            (jvm.folder / "libnative.so.debug").write_text("not a debug file")
            log = "\n".join(self.dump(jvm, DEBUG_LOG)[1])
        self.assertRegex(log, r"debug file of libnative.so: passed over /usr/lib/debug/.build-id/\S+: No such file")
        self.assertRegex(log, r"debug file of libnative.so: passed over \S+/libnative.so.debug: it is no ELF file")
        self.assertRegex(log, r"libnative.so\+0x\w+: no symbol covers it")

    def test_owners(self):
        with Scenario("native-rwlock-readers").start() as jvm:
            report, lines = self.dump(jvm, DEBUG_LOG)
        tid = thread_named(report, "compactor")["tid"]
        self.assertRegex("\n".join(lines), f"thread {tid}: the owner of its rwlock is unknown: it records none")

    def test_the_callers_that_a_crash_log_lacks(self):
        log = jhang("explain", ROOT / "tests/fuzz/seeds/hs-err/mixed.log", env=DEBUG_LOG).stderr
        self.assertRegex(log, "the log may lack the callers of .*: its library, .* was not found")

    def test_with_stderr_closed_it_stays_out_of_the_report(self):
        command = [JHANG, "explain", "--format=json", ROOT / "tests/fuzz/seeds/hs-err/mixed.log"]
        result = run("sh", "-c", '"$@" 2>&-', "sh", *command, env=DEBUG_LOG)
        self.assertEqual(json.loads(result.stdout)["findings"][0]["kind"], "crash")


class Daemon(WatchCase):
    def test_its_inspections_log_too(self):
        daemon = self.watch(env=DEBUG_LOG)
        jvm = self.jvm("deadlock")
        self.expect("deadlock")
        self.assertRegex(daemon.stderr(), rf'process {jvm.inner_pid}: thread \d+: blamed by the detector "deadlock"')

    def test_and_name_the_waits_that_a_rule_silences(self):
        self.configure("IgnoreThread=waiter")
        self.jvm("stall")
        self.await_log(self.watch(env=DEBUG_LOG), "no stall, since it matches a rule that ignores it")
