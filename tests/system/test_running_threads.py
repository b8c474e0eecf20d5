"""How a running thread's stack is taken: from a sample, else by a stop, and never at the cost of a transfer."""

import json
import os
import unittest

from support import (
    JHANG, PROGRAMS, Scenario, background, compile_native, dump, harm, jhang, report_faults, rounds, run, thread_named,
)

SPINNER = Scenario("native-spinning-owner")
CALLS = ["transferTo", "sendfile", "splice", "copy_file_range", "getrandom", "read", "write"]


def dump_without_perf(pid, *options):
    refuser = compile_native(PROGRAMS / "without-perf.c", "without-perf", [])
    return json.loads(run(refuser, JHANG, "--format=json", *options, pid).stdout)


def ways(report):
    return {way for way in ("sampled", "stopped") if report["capture"].get(f"threads_{way}")}


class Methods(unittest.TestCase):
    busy = True

    def setUp(self):
        self.jvm = self.enterContext(SPINNER.start())

    def assert_found(self, report, way):
        self.assertEqual(report_faults(SPINNER, report), [])
        self.assertEqual(ways(report), {way})

    def test_sampled_by_default(self):
        self.assert_found(dump(self.jvm.pid), "sampled")
        self.assert_found(dump(self.jvm.pid, "--no-stop"), "sampled")
        self.assertRegex(jhang(self.jvm.pid).stdout, "sampled with perf events; no thread was stopped")

    def test_stopped_on_request(self):
        self.assert_found(dump(self.jvm.pid, "--ptrace"), "stopped")
        self.assertRegex(jhang("--ptrace", self.jvm.pid).stdout, "stopped with ptrace, for at most")

    def test_stopped_where_perf_events_are_refused(self):
        self.assert_found(dump_without_perf(self.jvm.pid), "stopped")

    def test_no_stop_holds_where_perf_events_are_refused(self):
        report = dump_without_perf(self.jvm.pid, "--no-stop")
        self.assertEqual(ways(report), set())
        self.assertRegex("\n".join(report["capture"]["warnings"]), "perf events were refused.*--no-stop")


class LongQueue(unittest.TestCase):
    busy = True

    def test_every_thread_has_a_stack_though_its_turn_comes_late(self):
        with background(compile_native(PROGRAMS / "spinners.c", "spinners", []), *["polls_flag"] * 200) as process:
            process.wait_for("READY", timeout=180)
            run("taskset", "--all-tasks", "--pid", "--cpu-list", min(os.sched_getaffinity(0)), process.pid, check=True)
            threads = dump(process.pid, "--window=0")["threads"]
        spinning = [thread for thread in threads if any(f.get("function") == "polls_flag" for f in thread["frames"])]
        self.assertEqual(len(spinning), 200)


class Transfers(unittest.TestCase):
    busy = True

    def check(self, call):
        dumps = rounds(5, 1000)
        with Scenario(PROGRAMS / "transfers").start(arguments=[call], settle=False) as jvm:
            for options in [], ["--ptrace"]:
                for _ in range(dumps):
                    report = dump(jvm.pid, "--window=0", *options)
                    self.assertEqual(report["findings"], [])
                    thread_named(report, "mover")
                self.assertEqual(harm(jvm), [], options)
            jvm.tell()
            jvm.wait_for("transfers: ")
            print(f"{call}: {dumps} dumps each way, {jvm.stdout().split()[-1]} transfers, none short")


for each_call in CALLS:
    setattr(Transfers, f"test_{each_call}", lambda self, call=each_call: self.check(call))
