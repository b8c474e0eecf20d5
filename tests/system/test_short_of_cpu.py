"""A JVM that is short of CPU gets no grave verdict for that, and a true one is still found."""

import unittest

from support import PROGRAMS, Scenario, dump, jdks, report_faults, rounds
from support.starve import STARVABLE, held_up, starved


class ShortOfCpu(unittest.TestCase):
    busy = True

    def check_healthy(self, jdk):
        with Scenario(PROGRAMS / "handovers").start(jdk, prefix=STARVABLE, settle=False) as jvm:
            for number in range(rounds(6, 100)):
                # Each time, the threads are caught somewhere else.
                with starved(jvm.pid):
                    report = dump(jvm.pid, "--window=300ms" if number % 2 else "--window=0")
                self.assertEqual([f["summary"] for f in report["findings"] if f["kind"] != "stall"], [])

    def test_two_waits_are_not_read_as_one_when_jhang_is_held_up(self):
        with Scenario(PROGRAMS / "retries").start(settle=False) as jvm:
            for _ in range(rounds(80, 1000)):
                report = dump(jvm.pid, "--window=100ms", env=held_up())
                self.assertEqual([f["summary"] for f in report["findings"] if f["kind"] != "stall"], [])

    def test_a_wait_that_a_starved_thread_may_end_is_starved(self):
        scenario = Scenario(PROGRAMS / "awaits-producer")
        with scenario.start(prefix=STARVABLE) as jvm:
            with_cpu = dump(jvm.pid)
            with starved(jvm.pid):
                without_cpu = dump(jvm.pid, "--window=3s")
        for report, progress in ((with_cpu, "none"), (without_cpu, "starved")):
            self.assertEqual(report_faults(scenario, report), [])
            self.assertEqual(report["findings"][0]["progress"], progress)

    def test_deadlock_is_found(self):
        scenario = Scenario("mixed-monitor-mutex")
        with scenario.start(prefix=STARVABLE) as jvm, starved(jvm.pid):
            self.assertEqual(report_faults(scenario, dump(jvm.pid)), [])


for each_jdk in jdks():
    setattr(ShortOfCpu, f"test_healthy_jdk{each_jdk.name}", lambda self, jdk=each_jdk: self.check_healthy(jdk))
