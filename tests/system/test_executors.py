"""Each kind of executor, queue and future gets the verdict that it deserves, and no stronger one."""

import json
import os
import re
import unittest

from support import JHANG, PROGRAMS, Scenario, dump, harm, jdks, jhang, needs_root, report_faults, run
from test_explain import SMALL_JVM, WITH_CORES, gcore

EXECUTORS = Scenario(PROGRAMS / "executors")
EVENT_LOOPS = Scenario(PROGRAMS / "event-loops")

DEADLOCK, STARVED, SATURATED = ("deadlock", "pool-starved"), ("stall", "pool-starved"), ("stall", "pool-saturated")
DEADLOCKS = {
    **dict.fromkeys(["linked", "array", "deque", "transfer", "priority", "never-refuses", "scheduled"], DEADLOCK),
    **dict.fromkeys(["lambda", "subclass", "opaque", "crossed-left crossed-right"], DEADLOCK),
    **dict.fromkeys(["join", "stages", "async", "invoke-all", "completion", "wrapped"], DEADLOCK),
    **dict.fromkeys(["fork-join", "adapted"], DEADLOCK),
}
# Any thread may complete these futures. A core file cannot show a stall.
CYCLES = dict.fromkeys(["supplier-runner supplier-waiter", "forked-runner forked-waiter"], ("stall", None))
STALLS = {
    **dict.fromkeys(["can-grow", "timed", "latch", "captured", "cancelled", "raced", "timeout", "delayed"], STARVED),
    **dict.fromkeys(["impatient", "deadline"], STARVED),
    # The first three pools wait in one place, and so are one finding.
    **dict.fromkeys(["fixed forks handoff", "any-of", "gate", "timer"], SATURATED),
}


def verdicts(report):
    """By the names of each finding's threads, without their numbers."""
    names = {thread["tid"]: re.sub(r"(-\d+)+$", "", thread.get("name") or "") for thread in report["threads"]}
    return {
        " ".join(sorted({names[tid] for tid in finding["threads"]})): (finding["kind"], finding.get("cause"))
        for finding in report["findings"]
    }


def explain_core(jvm):
    return json.loads(jhang("explain", "--format=json", gcore(jvm)).stdout)


class Verdicts(unittest.TestCase):
    parallel = True
    maxDiff = None

    def check(self, program, wanted, **options):
        for jdk in jdks():
            with self.subTest(jdk=jdk.major), program.start(jdk, **options) as jvm:
                self.assertEqual(verdicts(dump(jvm.pid)), wanted)
                self.assertEqual(harm(jvm), [])

    def test_deadlocks(self):
        self.check(EXECUTORS, DEADLOCKS | CYCLES, arguments=["deadlocks"])

    def test_a_way_out_makes_a_stall(self):
        self.check(EXECUTORS, STALLS, arguments=["stalls"])

    @unittest.skipUnless(os.path.exists("/usr/share/java/netty-transport.jar"), "needs Netty")
    def test_event_loops(self):
        self.check(EVENT_LOOPS, {"left right": DEADLOCK, "crowded": DEADLOCK, "overdue": SATURATED, "guest": SATURATED})


class Cores(unittest.TestCase):
    parallel = True

    def test_a_starved_pool(self):
        scenario = Scenario("work-pool-starved")
        for jdk in jdks():
            with self.subTest(jdk=jdk.major), scenario.start(jdk, java_flags=SMALL_JVM, prefix=WITH_CORES) as jvm:
                self.assertEqual(report_faults(scenario, explain_core(jvm)), [])

    def test_each_kind_of_deadlock(self):
        with EXECUTORS.start(arguments=["deadlocks"], java_flags=SMALL_JVM, prefix=WITH_CORES) as jvm:
            self.assertEqual(verdicts(explain_core(jvm)), DEADLOCKS)


@needs_root
class TimeNamespaces(unittest.TestCase):
    """A task is due by the JVM's own clock."""

    parallel = True

    def setUp(self):
        if run("unshare", "--time", "true").returncode:
            self.skipTest("needs time namespaces")

    def test_a_jvm_whose_clock_is_ahead(self):
        scenario = Scenario("work-socket-no-reply")
        with scenario.start(prefix=["unshare", "--time", "--monotonic=1000000", "--fork"]) as jvm:
            self.assertEqual(report_faults(scenario, dump(jvm.pid)), [])

    def test_a_jvm_whose_clock_is_behind(self):
        with Scenario("healthy-executors").start() as jvm:
            result = run("unshare", "--time", "--monotonic=1000000", "--fork", JHANG, "dump", "--format=json", jvm.pid)
        self.assertEqual(json.loads(result.stdout)["findings"], [])
