"""What follows from the causes in native code: the formats, cores, Action=, and doing without perf events."""

import json
import signal
import time
import unittest

from support import JHANG, PROGRAMS, Scenario, compile_native, jhang, needs_root, run, wait_until
from test_explain import SMALL_JVM, WITH_CORES, gcore
from watching import NOBODY, THRESHOLD, WatchCase, report_in

READER_CYCLE = Scenario("foreign-reader-cycle")


def causes(report):
    return [finding.get("cause") for finding in report["findings"]]


class Formats(unittest.TestCase):
    parallel = True

    def test_each_format_marks_an_inferred_owner(self):
        with READER_CYCLE.start() as jvm:
            shown = {form: jhang(f"--format={form}", "--window=0", jvm.pid) for form in ("text", "jstack", "dot")}
        self.assertEqual({result.returncode for result in shown.values()}, {4})
        self.assertRegex(shown["text"].stdout, r'(?s)\ADEADLOCK .*\(inferred-cycle\).*held by "reader" \(inferred\)')
        self.assertIn('held by "reader" (inferred)', shown["jstack"].stdout)
        self.assertEqual(shown["dot"].stdout.count("style=dashed"), 1)

    def test_leads_are_shown_and_stored(self):
        with Scenario("foreign-condvar-leads").start() as jvm:
            saved = jvm.folder / "report.json"
            saved.write_text(jhang("--format=json", jvm.pid).stdout)
            self.assertRegex(jhang("explain", saved).stdout, r'\n  Lead: +its mutex queue_lock is held by "producer"')
            again = json.loads(jhang("explain", "--format=json", saved).stdout)
            self.assertEqual(again["findings"], json.loads(saved.read_text())["findings"])

    def causes_in_core(self, name):
        with Scenario(name).start(java_flags=SMALL_JVM, prefix=WITH_CORES) as jvm:
            return causes(json.loads(jhang("explain", "--format=json", gcore(jvm)).stdout))

    def test_a_core_shows_an_inferred_cycle(self):
        self.assertEqual(self.causes_in_core("foreign-reader-cycle"), ["inferred-cycle"])

    def test_a_core_shows_a_blocked_exit(self):
        self.assertEqual(self.causes_in_core("foreign-exit-blocked"), ["exit-blocked"])


class WithoutPerf(unittest.TestCase):
    busy = True

    def dump(self, name, **options):
        refuser = compile_native(PROGRAMS / "without-perf.c", "without-perf", [])
        with Scenario(name).start(**options) as jvm:
            return json.loads(run(refuser, JHANG, "--format=json", jvm.pid).stdout)

    def test_a_sleeping_gpu_wait_is_found(self):
        self.assertEqual(causes(self.dump("foreign-gpu-sleeps")), ["gpu-wait"])

    def test_gpu_calls_that_return_are_healthy(self):
        self.assertEqual(causes(self.dump("healthy-opencl")), [])

    def test_jhang_says_so_if_it_shares_its_cpu_with_the_driver(self):
        with Scenario("foreign-gpu-spins").start(prefix=["taskset", "-c", "0"]) as jvm:
            report = json.loads(run("taskset", "-c", "0", JHANG, "--format=json", "--ptrace", jvm.pid).stdout)
        self.assertEqual((causes(report), report["capture"]["partial"]), ([], True))
        self.assertRegex(" ".join(report["capture"]["warnings"]), "waiting for a GPU")


class Daemon(WatchCase):
    def start(self, scenario, **options):
        return self.stack.enter_context(scenario.start(sandbox=self.box, **options))

    @needs_root
    def test_an_inferred_cycle_is_killed_only_if_it_is_listed(self):
        self.configure("Action=kill\n[JVM]\nUser=nobody\nActOn=inferred-cycle")
        spared, killed = self.start(READER_CYCLE), self.start(READER_CYCLE, prefix=NOBODY)
        self.watch()
        self.assertEqual(killed.popen.wait(60), -signal.SIGKILL)
        wait_until(lambda: len(self.kinds()) == 3, "both reports and one end")
        time.sleep(3 * THRESHOLD)
        self.assertTrue(spared.running())

    def test_a_thread_that_ends_long_after_main_blocks_the_exit(self):
        jvm = self.start(Scenario("healthy-attached-thread"))
        self.await_watch(self.watch(), jvm)
        self.expect_no_more()
        jvm.tell()
        self.assertEqual(self.expect("stall")["JHANG_CAUSE"], "exit-blocked")


class BusyDaemon(WatchCase):
    parallel = False
    busy = True

    def test_a_lone_spin_is_not_ended_by_act_on_stalls(self):
        self.configure("Action=kill\nActOnStalls=yes")
        with Scenario("foreign-lone-spin").start(sandbox=self.box) as jvm:
            self.watch()
            self.assertEqual(self.expect("stall")["JHANG_CAUSE"], "lone-spin")
            self.expect_no_more("stall")
            self.assertTrue(jvm.running())

    def test_short_gpu_calls_under_a_wanted_lock_are_work(self):
        self.configure("Action=kill\nActOnStalls=yes\nActOn=gpu-wait")
        with Scenario("healthy-gpu", arguments=["trainer", "scorer"]).start(sandbox=self.box) as jvm:
            self.watch()
            [finding] = report_in(self.expect("stall"))["findings"]
            self.assertEqual((finding.get("cause"), finding["progress"]), (None, "working"))
            self.expect_no_more("stall")
            self.assertTrue(jvm.running())
