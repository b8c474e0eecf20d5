"""The holders of locks that record none are found, and no bystander is blamed.

Run as a script, it prints the share of holders that is found for each lock and compiler.
"""

import json
import os
import re
import shutil
import unittest
from collections import Counter

from support import PROGRAMS, background, compile_native, compile_rust, dump, jhang

BLOCKS = ["read", "sleep", "mutex", "condvar"]
SLEEPING_LOCKS = ["PthreadReader", "SharedMutexReader", "AbslWriter", "AbslReader", "NsyncWriter"]
SPIN_LOCKS = ["PthreadSpin", "HandMadeSpin"]
RUST_LOCKS = ["Mutex", "RwLockReader", "RwLockWriter"]
RUST_COMPILERS = sorted({path for path in ("/usr/bin/rustc", shutil.which("rustc")) if path and os.path.exists(path)})


def build(compiler):
    if compiler.endswith("rustc"):
        return compile_rust(PROGRAMS / "holders/holders.rs", "holders", compiler=compiler)
    compiler, *flags = compiler.split()
    link = ["-labsl_synchronization", "-lnsync_cpp"]
    return compile_native(PROGRAMS / "holders/holders.cpp", "holders", ["-std=c++17", *flags], compiler, link)


def count_one_run(program, lock, blocks):
    with background(program, lock, *blocks) as process:
        process.wait_for("READY")
        result = jhang("--format=json", "--window=0", process.pid, env={"SYSTEMD_LOG_LEVEL": "debug"})
    threads = json.loads(result.stdout)["threads"]
    names = {thread["tid"]: thread["name"] for thread in threads}
    counts = Counter(re.sub(r"-\d+", "", name) for name in names.values())
    for thread in filter(lambda thread: thread["name"].startswith("waiter-"), threads):
        wait = thread.get("wait") or {}
        for owner in wait.get("owners") or filter(None, [wait.get("owner")]):
            is_right = names[owner] == thread["name"].replace("waiter", "holder") and wait["inferred"]
            counts["found" if is_right else "blamed"] += 1
    # Too many holders make the owner unknown, which must not hide a wrong one.
    return counts + Counter(blamed=count_wrong_deductions(result.stderr, threads))


def count_wrong_deductions(log, threads):
    names = {thread["tid"]: thread["name"] for thread in threads}
    leaked = next(thread for thread in threads if thread["name"] == "waiter-leaked")["wait"]["address"]
    return sum(address == leaked for tid, address in re.findall(r"thread (\d+): .* must release the lock at (\w+)", log)
               if names[int(tid)] == "bystander")


def count(compiler, lock):
    # Few spinners at a time, so that each gets a CPU.
    runs = [[block] for block in BLOCKS] if lock in SPIN_LOCKS else [BLOCKS]
    return sum((count_one_run(build(compiler), lock, blocks) for blocks in runs), Counter())


def cases():
    for compiler in "g++", "clang++", "g++ -O0":
        yield from ((compiler, lock) for lock in SLEEPING_LOCKS + SPIN_LOCKS)
    yield from ((compiler, lock) for compiler in RUST_COMPILERS for lock in RUST_LOCKS)


class Holders(unittest.TestCase):
    busy = True

    def test_most_holders_are_found_and_no_bystander_is_blamed(self):
        total = Counter()
        for compiler, lock in cases():
            counts = count(compiler, lock)
            total += counts
            self.assertEqual(counts["blamed"], 0, (compiler, lock))
            self.assertGreaterEqual(counts["found"], counts["holder"] / 2, (compiler, lock))
        self.assertGreaterEqual(total["bystander"], 600)


class Spinners(unittest.TestCase):
    busy = True
    # Beside those that never pause, the others would get next to no CPU.
    ON_LOCKS = [["through_call", "on_bit", "has_ticket"], ["on_flag", "backs_off", "naps"]]
    OTHERS = [
        "polls_flag", "awaits_work", "awaits_round", "awaits_state", "has_deadline", "counts_tries", "relocks",
        "will_lock", "flushes",
    ]

    def lone_spinners(self, names):
        """Yields, for each compiler and its flag, the threads that are found to spin."""
        for compiler, level in ("gcc", "-O2"), ("gcc", "-O0"), ("clang", "-O2"):
            with background(compile_native(PROGRAMS / "spinners.c", "spinners", [level], compiler), *names) as process:
                process.wait_for("READY")
                report = dump(process.pid)
            named = {thread["tid"]: thread["name"] for thread in report["threads"]}
            found = [(named[tid], finding.get("cause")) for finding in report["findings"] for tid in finding["threads"]]
            yield (compiler, level), sorted(found)

    def test_each_way_to_spin_on_a_lock_is_found(self):
        for names in self.ON_LOCKS:
            for built_by, found in self.lone_spinners(names):
                self.assertEqual(found, sorted((name, "lone-spin") for name in names), built_by)

    def test_loops_that_poll_or_can_end_are_left_alone(self):
        for built_by, found in self.lone_spinners(self.OTHERS):
            self.assertEqual(found, [], built_by)

    def test_a_spinner_that_gets_its_lock_between_looks_is_left_alone(self):
        for built_by, found in self.lone_spinners(["beside_hog"]):
            self.assertEqual(found, [], built_by)


if __name__ == "__main__":
    everything = Counter()
    for case in cases():
        figures = count(*case)
        everything += figures
        print(*case, "{found} of {holder} holders, {blamed} of {bystander} bystanders".format_map(figures))
    print("all: {found} of {holder} holders, {blamed} of {bystander} bystanders".format_map(everything))
