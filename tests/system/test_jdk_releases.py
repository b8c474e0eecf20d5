"""What sets the oldest and newest JDKs apart. The scenarios run on any of them with $JHANG_JDKS."""

import json
import unittest

from support import Jdk, Scenario, dump, jhang, needs_root, report_faults, rounds
from test_explain import SMALL_JVM, WITH_CORES, kernel_core

OLD = rounds(["9"], ["8u112", "9", "10"])
NEW = rounds(["27"], ["26", "27"])
BETWEEN = rounds([], ["8", "11", "17", "20", "21", "22", "23", "24", "25"])
# The first release that has each, in the builds that are tested.
COLLECTORS = {"Serial": 8, "Parallel": 8, "G1": 8, "Z": 17, "Shenandoah": 17}


class Releases(unittest.TestCase):
    parallel = True

    def assert_right(self, scenario, report, jdk):
        self.assertEqual(report_faults(scenario, report), [])
        self.assertRegex(report["process"]["jvm_version"], rf"^(1\.)?{jdk.major}\b")
        self.assertFalse(report["capture"].get("partial"), report["capture"]["warnings"])

    def scenario(self, jdk, name):
        scenario = Scenario(name)
        with scenario.start(jdk) as jvm:
            self.assert_right(scenario, dump(jvm.pid, "--window=0"), jdk)

    def deoptimised_frames(self, jdk):
        self.scenario(jdk, "mixed-deoptimised")

    def jni_critical_regions(self, jdk):
        self.scenario(jdk, "vm-jni-critical")

    def pollers(self, jdk):
        """By default they are in an array. In the third mode each carrier has its own."""
        scenario = Scenario("work-virtual-silent-socket")
        for mode in rounds([[]], [[], ["-Djdk.pollerMode=1"], ["-Djdk.pollerMode=3"]]):
            with self.subTest(mode), scenario.start(jdk, java_flags=mode) as jvm:
                self.assert_right(scenario, dump(jvm.pid), jdk)

    def core(self, jdk):
        """The program headers of the old builds' libraries were moved."""
        scenario = Scenario("mixed-monitor-mutex")
        with scenario.start(jdk, java_flags=SMALL_JVM, prefix=WITH_CORES) as jvm:
            report = json.loads(jhang("explain", "--format=json", kernel_core(jvm)).stdout)
        self.assert_right(scenario, report, jdk)

    def collectors(self, jdk):
        scenario = Scenario("java-lock-abba")
        for collector in (name for name, first in COLLECTORS.items() if jdk.major >= first):
            with self.subTest(collector), scenario.start(jdk, java_flags=[f"-XX:+Use{collector}GC"]) as jvm:
                report = dump(jvm.pid, "--window=0")
                self.assert_right(scenario, report, jdk)
                self.assertLess(0, report["process"]["heap_used"])
                self.assertLess(report["process"]["heap_used"], report["process"]["heap_max"] / 4)

    def a_newer_release(self, jdk):
        """JDK 28 numbers the flags of Java fields anew."""
        scenario = Scenario("java-lock-abba")
        with scenario.start(jdk) as jvm:
            report = dump(jvm.pid, "--window=0")
        self.assertEqual(report_faults(scenario, report), [])
        self.assertIn("HotSpot 28 is newer than jhang knows", report["capture"]["warnings"][0])


def add_tests(method, versions):
    for version in versions:
        def test(self, version=version):
            method(self, Jdk(version))

        from_debian = int(version.split("u")[0]) >= 26
        setattr(Releases, f"test_{method.__name__}_jdk{version}", needs_root(test) if from_debian else test)


add_tests(Releases.deoptimised_frames, OLD + NEW)
add_tests(Releases.jni_critical_regions, NEW + rounds([], OLD))
add_tests(Releases.pollers, ["27"])
add_tests(Releases.core, OLD + rounds([], NEW))
add_tests(Releases.collectors, NEW + rounds([], OLD) + BETWEEN)
add_tests(Releases.a_newer_release, rounds([], ["28"]))
