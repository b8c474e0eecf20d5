"""Every scenario gets its expected verdict, and no harm, from `jhang dump` and from `jhang watch`."""

import json
import os
import time
import unittest
import zlib

from support import (
    JHANG, Sandbox, background, default_jdk, harm, jdks, jhang, needs_root, report_faults, run, scenarios, wait_until,
)

EXIT_STATUS = {"stall": 3, "deadlock": 4, "abandoned": 4, "crash": 4}
SCENARIOS = scenarios()


class ScenarioCase(unittest.TestCase):
    parallel = True
    sandbox = None


class Dump(ScenarioCase):
    def check(self, scenario, jvm):
        result = jhang("dump", "--format=json", jvm.pid, sandbox=self.sandbox)
        self.assertTrue(result.stdout, f"no report; status {result.returncode}: {result.stderr}")
        report = json.loads(result.stdout)
        status = max((EXIT_STATUS[finding["kind"]] for finding in report["findings"]), default=0)
        self.assertEqual(result.returncode, status, result.stderr)
        return report_faults(scenario, report)


class NoLibcSymbols(ScenarioCase):
    """Most machines lack libc6-dbg, whose symbols name the function that tells one wait from another."""

    check = Dump.check

    def setUp(self):
        self.sandbox = self.enterContext(Sandbox())
        if os.path.exists("/usr/lib/debug"):
            run("mount", "-t", "tmpfs", "tmpfs", "/usr/lib/debug", sandbox=self.sandbox, check=True)


class Watch(ScenarioCase):
    def check(self, scenario, jvm):
        hangs = bool(scenario.expect["finding"])
        options = ["--interval=500ms", "--threshold=2s", "--output=stdout", "--format=json"]
        with background(JHANG, "watch", f"--pid={jvm.pid}", *options) as watcher:
            if hangs:
                wait_until(lambda: watcher.stdout() or not watcher.running(), "a report", timeout=30)
            time.sleep(3 if hangs else 6)  # time for a second report, or for a false alarm
            self.assertTrue(watcher.running(), watcher.stderr())
            self.assertEqual(watcher.stop(), 0, watcher.stderr())
            reports = [json.loads(line) for line in watcher.stdout().split("\n") if line]
        self.assertEqual(len(reports), int(hangs), [report["findings"] for report in reports])
        return report_faults(scenario, reports[0]) if hangs else []


def make_test(scenario, jdk):
    def test(self):
        for path in scenario.expect.get("needs", []):
            if not os.path.exists(path):
                self.skipTest(f"needs {path}")
        with scenario.start(jdk, sandbox=self.sandbox) as jvm:
            faults = self.check(scenario, jvm) + harm(jvm)
        self.assertFalse(faults, "\n" + "\n".join(faults))

    test.busy = scenario.expect.get("busy", False)
    return needs_root(test) if scenario.expect.get("root") else test


def jdks_for(case, scenario):
    # Those that burn CPU run one after another, and Dump covers each JDK for them.
    if case is NoLibcSymbols or scenario.expect.get("one_jdk") or (case is Watch and scenario.expect.get("busy")):
        return list(filter(scenario.runs_on, [default_jdk()]))
    return list(filter(scenario.runs_on, jdks()))


def spread(case, scenario, choice):
    """The JDKs that are worth the time. Most scenarios take turns, so that each JDK gets some of each kind."""
    in_turn = choice[zlib.crc32(scenario.name.encode()) % len(choice)]
    # Those that burn CPU run one after another, and so decide how long a run takes.
    is_busy = scenario.expect.get("busy")
    if is_busy and case is NoLibcSymbols:
        return []
    if is_busy or case is Watch or scenario.name.startswith(("native-", "crash-", "foreign-")):
        return [in_turn]
    if scenario.name.startswith(("java-", "layout-", "mixed-", "vm-")):
        return choice
    return [choice[0], in_turn, choice[-1]]


def add_tests(case, prefixes=""):
    for scenario in filter(lambda scenario: scenario.name.startswith(prefixes), SCENARIOS):
        choice = jdks_for(case, scenario)
        for jdk in choice:
            test = make_test(scenario, jdk)
            test.spare = jdk not in spread(case, scenario, choice)
            setattr(case, f"test_{scenario.name.replace('-', '_')}_jdk{jdk.name}", test)


add_tests(Dump)
add_tests(NoLibcSymbols, ("native-", "foreign-", "crash-", "healthy-native"))
# The layout of the heap makes no difference to the daemon.
add_tests(Watch, ("native-", "java-", "mixed-", "vm-", "crash-", "work-", "foreign-", "healthy-"))
