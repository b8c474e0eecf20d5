"""What follows from a cause or a note: the first screen, the rules, the journal and Action=."""

import json
import signal
import time
import unittest

from support import PROGRAMS, Scenario, dump, jhang, needs_root, scratch_folder, wait_until
from watching import NOBODY, THRESHOLD, WatchCase

OUTAGES = Scenario(PROGRAMS / "outages")


def causes(entries):
    return [entry.get("cause") for entry in entries]


class FirstScreen(unittest.TestCase):
    parallel = True

    def test_a_cause_comes_with_its_evidence_and_advice(self):
        with OUTAGES.start(arguments=["starve"]) as jvm:
            result = jhang(jvm.pid)
        self.assertEqual(result.returncode, 4, result.stdout)
        self.assertRegex(result.stdout, r"\ADEADLOCK in .*\(pool-starved\)")
        self.assertIn("1 task queued", " ".join(result.stdout.split()))
        self.assertIn("Advice:", result.stdout)

    def test_a_note_changes_no_exit_status(self):
        with OUTAGES.start(arguments=["await"]) as jvm:
            result = jhang(jvm.pid)
        self.assertEqual(result.returncode, 0, result.stdout)
        self.assertRegex(result.stdout, r'\ANO HANG in .*see 1 note below\n\nNote \(long-wait\): "request" waited')

    def test_the_window_grows_to_see_a_slow_batch_move(self):
        with OUTAGES.start(arguments=["slow-batch"]) as jvm:
            self.assertEqual([dump(jvm.pid)["findings"] for _ in range(4)], [[]] * 4)

    def test_a_window_that_was_given_does_not_grow(self):
        with OUTAGES.start(arguments=["saturate-later"]) as jvm:
            jvm.tell()
            report = wait_until(lambda: (found := dump(jvm.pid, "--window=500ms"))["findings"] and found, "a finding")
            self.assertEqual(report["capture"]["window_us"], 500_000)
            self.assertGreater(dump(jvm.pid)["capture"]["window_us"], 1_000_000)


class Rules(unittest.TestCase):
    def dump_with(self, jvm, rules):
        with scratch_folder() as folder:
            (folder / "jhang.conf").write_text(rules)
            result = jhang("dump", f"--config={folder}/jhang.conf", "--format=json", jvm.pid)
        return result.returncode, json.loads(result.stdout)

    def test_a_rule_turns_a_long_wait_into_a_stall(self):
        with OUTAGES.start(arguments=["await"]) as jvm:
            status, report = self.dump_with(jvm, "[JVM]\nMainClass=Main\nWatchFrame=Main.awaitAnswer\n")
            self.assertEqual((status, len(report["findings"]), report["notes"]), (3, 1, []))
            status, report = self.dump_with(jvm, "[JVM]\nMainClass=Other\nWatchFrame=Main.awaitAnswer\n")
            self.assertEqual((status, causes(report["notes"])), (0, ["long-wait"]))
            status, report = self.dump_with(jvm, "IgnoreThread=request\n")
            self.assertEqual((status, report["notes"]), (0, []))

    def test_and_long_computing_too(self):
        with OUTAGES.start(arguments=["compute"]) as jvm:
            notes = wait_until(lambda: dump(jvm.pid)["notes"], "a note")
            self.assertEqual(causes(notes), ["busy"])
            self.assertIn("Main.compute", notes[0]["summary"])
            findings = wait_until(lambda: self.dump_with(jvm, "WatchThread=cruncher\n")[1]["findings"], "a stall")
            self.assertEqual([(finding["kind"], finding["cause"]) for finding in findings], [("stall", "busy")])

    test_and_long_computing_too.busy = True

    def test_a_file_that_cannot_be_used_is_a_usage_error(self):
        for arguments, words in (["--config=/none.conf"], "/none.conf"), (["--config", "my.conf"], "--config=my.conf"):
            result = jhang("dump", *arguments, "1")
            self.assertEqual(result.returncode, 2)
            self.assertIn(words, result.stderr)


@needs_root
class Daemon(WatchCase):
    def outage(self, kind, **options):
        return self.stack.enter_context(OUTAGES.start(arguments=[kind], sandbox=self.box, **options))

    def test_work_that_is_queued_long_after_the_worker_blocked_is_noticed(self):
        jvm = self.outage("saturate-later")
        self.await_watch(self.watch(), jvm)
        self.expect_no_more()
        jvm.tell()
        self.assertEqual(self.expect("stall")["JHANG_CAUSE"], "pool-saturated")
        self.expect_no_more("stall")
        jvm.tell()
        self.expect("stall", "recovered")

    def test_a_cause_is_killed_only_if_it_is_listed(self):
        self.configure("Action=kill\nActOnStalls=yes\nActOn=gc-thrash\n[JVM]\nUser=nobody\nActOn=pool-starved")
        spared, killed = self.outage("starve"), self.outage("starve", prefix=NOBODY)
        self.watch()
        self.assertEqual(killed.popen.wait(60), -signal.SIGKILL)
        wait_until(lambda: len(self.kinds()) == 3, "both reports and one end")
        time.sleep(3 * THRESHOLD)
        self.assertTrue(spared.running())
