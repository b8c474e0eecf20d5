"""jhang's Java frames are jstack's for every blocked thread, and a possible stack for one that runs."""

import re
import unittest

from support import PROGRAMS, Scenario, dump, harm, java_frames, jdks, jhang, jstack_frames, rounds
from support.jstack import parse_thread_dump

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


class Formats(unittest.TestCase):
    parallel = True

    def check(self, jdk, _):
        with Scenario("java-lock-abandoned").start(jdk) as jvm:
            wanted = jstack_frames(jdk, jvm.pid)
            text, every, jstack, dot = (
                jhang("--window=0", option, jvm.pid).stdout
                for option in ("--format=text", "--all", "--format=jstack", "--format=dot")
            )

        for plumbing in ("$$Lambda", "pthread_cond_wait"):
            self.assertIn(plumbing, every)
            self.assertNotIn(plumbing, text + dot)
        self.assertNotIn("frames are missing", every)

        self.assertEqual(parse_thread_dump(jstack), wanted)
        self.assertEqual(re.findall(r'^"(.*)" .*nid=', jstack, re.M)[-1], "VM Periodic Task Thread")
        self.assertNotRegex(jstack, r"- native .*libjvm")


RUNNING = PROGRAMS / "frames/running"
RUNNING_LINES = (RUNNING / "Main.java").read_text().split("\n")
RUNNING_MODES = {  # the lowest JDK, the kind of thread, and the JVM's flags
    "interpreted": (8, "platform", ["-Xint"]),
    "c1": (8, "platform", ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]),
    "g1": (8, "platform", ["-XX:+UseG1GC"]),
    "zgc": (17, "platform", ["-XX:+UseZGC"]),
    "shenandoah": (17, "platform", ["-XX:+UseShenandoahGC"]),
    "virtual": (21, "virtual", []),
}
DESCENTS = 7


def impossible_calls(thread):
    """What cannot be true in the stack of a thread of the program in RUNNING."""
    frames = java_frames(thread)[::-1]
    names = [name for name, _, _ in frames]
    if not thread.get("stack_note") and any(name.startswith("Main") for name in names):
        if names[0] not in ("java.lang.Thread.run", "java.util.concurrent.ForkJoinWorkerThread.run"):
            yield f"it starts at {names[0]}"
        if "Main.run" not in names:
            yield "Main.run is missing"
        if "Main.calledRounds" in names and names.count("Main.calledDescent") != DESCENTS:
            yield "its depth is wrong"

    frames = [frame for frame in frames if not frame[0].startswith("java.lang.invoke.")]
    for (caller, _, line), (callee, _, _) in zip(frames, frames[1:]):
        if caller == "Main.nativeCaller":
            possible = callee == "Main.calledBack"
        elif caller.startswith("Main"):
            named = line and re.search(rf"\b{callee.rpartition('.')[2]}\b", RUNNING_LINES[line - 1])
            possible = named and callee != caller or not callee.startswith("Main") and "Loader" in callee
        else:
            gap = thread.get("stack_note") and caller.endswith(".enterSpecial")
            possible = gap or callee == "Main.run" or not callee.startswith("Main")
        if not possible:
            yield f"{caller}:{line} does not call {callee}"


class Running(unittest.TestCase):
    busy = True

    def sample(self, jdk, mode):
        _, kind, flags = RUNNING_MODES[mode]
        dumps, whole = rounds(15, 300), 0
        with Scenario(RUNNING).start(jdk, [kind], flags, settle=False) as jvm:
            for number in range(dumps):
                report = dump(jvm.pid, "--window=0", *["--ptrace"] if number % 3 == 2 else [])
                self.assertEqual(report["findings"], [])
                for thread in report["threads"]:
                    if thread["name"] == "runner" or thread["name"].startswith("ForkJoinPool"):
                        self.assertEqual(list(impossible_calls(thread)), [], java_frames(thread))
                    whole += not thread.get("stack_note") and any(f[0] == "Main.run" for f in java_frames(thread))
            self.assertEqual(harm(jvm), [])
        self.assertGreater(whole, dumps / 3)
        print(f"{whole} whole stacks in {dumps} dumps")


def add_test(case, method, jdk, mode):
    setattr(case, f"test_{mode}_jdk{jdk.name}", lambda self: method(self, jdk, mode))


for each_jdk in jdks():
    add_test(Formats, Formats.check, each_jdk, "plumbing")
    for each_mode in MODES:
        add_test(SameAsJstack, SameAsJstack.compare, each_jdk, each_mode)
    for each_mode, (lowest, _, _) in RUNNING_MODES.items():
        if each_jdk.major >= lowest:
            add_test(Running, Running.sample, each_jdk, each_mode)
