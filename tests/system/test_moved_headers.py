"""A library whose program headers are not at the start of its file is read like any other, live and in a core."""

import json
import unittest

from support import PROGRAMS, Scenario, dump, jhang, report_faults
from test_explain import SMALL_JVM, WITH_CORES, kernel_core

SCENARIO = Scenario("native-mutex-abba")


def explain(*arguments):
    return json.loads(jhang("explain", "--format=json", *arguments).stdout)


class MovedHeaders(unittest.TestCase):
    parallel = True

    def start(self, *prefix):
        jvm = self.enterContext(SCENARIO.start(java_flags=SMALL_JVM, prefix=[*WITH_CORES, *prefix]))
        self.assert_whole(dump(jvm.pid, "--window=0"))
        return jvm

    def start_moved(self, how):
        return self.start(PROGRAMS / "move-headers", how, "libnative.so")

    def assert_whole(self, report):
        self.assertEqual(report_faults(SCENARIO, report), [])
        self.assertEqual(report["capture"]["warnings"], [])

    def test_in_a_writable_segment(self):
        self.assert_whole(explain(kernel_core(self.start_moved("writable"))))

    def test_in_no_segment(self):
        self.assert_whole(explain(kernel_core(self.start_moved("unmapped"))))

    def test_after_patchelf(self):
        jvm = self.start("sh", "-c", f'patchelf --set-rpath /{"long" * 100} libnative.so && exec "$@"', "sh")
        self.assert_whole(explain(kernel_core(jvm)))

    def test_in_a_segment_that_the_core_leaves_out(self):
        jvm = self.start_moved("read-only")
        with open(f"/proc/{jvm.pid}/coredump_filter", "w") as choice:
            choice.write("0x33")  # the kernel's default, which HotSpot widens
        core, library = kernel_core(jvm), jvm.folder / "libnative.so"
        self.assert_whole(explain(core))

        elsewhere = jvm.folder / "elsewhere"
        elsewhere.mkdir()
        library.rename(elsewhere / library.name)
        self.assert_whole(explain(f"--debug-dir={elsewhere}", core))

        SCENARIO.install(jvm.folder)  # another build, by the same name
        report = explain(core)
        self.assertEqual([finding["kind"] for finding in report["findings"]], ["deadlock"])
        self.assertRegex(" ".join(report["capture"]["warnings"]), "program headers of .*libnative.so .*--sysroot")
