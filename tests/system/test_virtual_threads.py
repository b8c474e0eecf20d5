"""Unmounted virtual threads are found wherever the JDK keeps them, under each collector and in a core."""

import json
import unittest

from support import PROGRAMS, Scenario, dump, harm, jdks, jhang
from test_explain import SMALL_JVM, WITH_CORES, gcore

PROGRAM = Scenario(PROGRAMS / "virtual")
IDLE_THREADS = 3000


class Unmounted(unittest.TestCase):
    parallel = True

    def check(self, jdk, report):
        threads = {thread["tid"]: thread for thread in report["threads"]}
        self.assertEqual(len(threads), len(report["threads"]), "a tid is not unique")
        found = [(f["kind"], sorted(threads[tid]["name"] for tid in f["threads"])) for f in report["findings"]]
        places = ["root", "task", "pool", "scope"] + ["monitor"] * (jdk.major >= 24)
        self.assertCountEqual(found, [("deadlock", [f"{place}-a", f"{place}-b"]) for place in places])

        idle = [thread for thread in report["threads"] if thread.get("name") == "idle"]
        self.assertEqual(len(idle), IDLE_THREADS)
        for thread in idle:
            self.assertEqual((thread["tid"], thread["state"]), (-thread["java_id"], "unmounted"))
            self.assertEqual(thread["frames"][-1]["function"], "jdk.internal.vm.Continuation.enter")

    def live(self, jdk, *flags):
        with PROGRAM.start(jdk, ["allocates"], ["--enable-preview", "-Xmx96m", *flags]) as jvm:
            self.check(jdk, dump(jvm.pid))
            self.assertEqual(harm(jvm), [])

    def core(self, jdk):
        with PROGRAM.start(jdk, java_flags=["--enable-preview", *SMALL_JVM], prefix=WITH_CORES) as jvm:
            self.check(jdk, json.loads(jhang("explain", "--format=json", gcore(jvm)).stdout))


def add_test(name, method, jdk, *arguments):
    setattr(Unmounted, f"test_{name}_jdk{jdk.name}", lambda self: method(self, jdk, *arguments))


for each_jdk in jdks():
    if each_jdk.major >= 21:
        add_test("core", Unmounted.core, each_jdk)
        for collector in "G1", "Z", "Shenandoah":
            add_test(collector.lower(), Unmounted.live, each_jdk, f"-XX:+Use{collector}GC")
