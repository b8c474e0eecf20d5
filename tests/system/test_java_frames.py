"""jhang's Java frames are jstack's, frame for frame, for every thread of a JVM in which all are blocked."""

import unittest

from support import PROGRAMS, Scenario, dump, harm, java_frames, jdks, jstack_frames

BLOCKED_THREADS = 64
MODES = {  # the JVM's flags, and how often each route runs before it blocks
    "interpreted": (["-Xint"], 20),
    "c1": (["-Xbatch", "-XX:TieredStopAtLevel=1"], 1000),
    "c2": (["-Xbatch", "-XX:-TieredCompilation", "-XX:CompileThreshold=1000"], 3000),
}


class SameAsJstack(unittest.TestCase):
    parallel = True
    maxDiff = None

    def compare(self, jdk, mode):
        flags, warm_up = MODES[mode]
        with Scenario(PROGRAMS / "frames").start(jdk, [warm_up], flags) as jvm:
            wanted = jstack_frames(jdk, jvm.pid)
            threads = {thread["tid"]: thread for thread in dump(jvm.pid, "--window=0")["threads"]}
            self.assertEqual(harm(jvm), [])

        self.assertEqual(sum(threads[tid]["name"].startswith("blocked-") for tid in wanted), BLOCKED_THREADS)
        for tid, thread in threads.items():
            self.assertEqual(java_frames(thread), wanted.get(tid, []), thread["name"])
        inlined = sum(f["kind"] == "java" and f.get("inlined", False) for t in threads.values() for f in t["frames"])
        self.assertEqual(inlined > 0, mode != "interpreted")
        print(f"{len(wanted)} threads, {sum(map(len, wanted.values()))} frames, {inlined} of them inlined")


for each_jdk in jdks():
    for each_mode in MODES:
        setattr(
            SameAsJstack,
            f"test_{each_mode}_jdk{each_jdk.major}",
            lambda self, jdk=each_jdk, mode=each_mode: self.compare(jdk, mode),
        )
