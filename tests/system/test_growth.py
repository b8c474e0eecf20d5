"""Ten times the threads cost about ten times the work. Instructions are counted, since time is no fair measure."""

import re
import unittest

from support import JHANG, PROGRAMS, Scenario, rounds, run

GROWTH_MAX = 12


def instructions(way, threads):
    with Scenario(PROGRAMS / "queues").start(arguments=[way, threads]) as jvm:
        counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]
        result = run(*counter, JHANG, "--window=0", "--format=json", jvm.pid, timeout=300)
    if result.stdout.count('"waiter"') < 0.9 * threads:
        raise AssertionError(f"the threads are missing: {result.stderr}")
    return max(int(count.replace(",", "")) for count in re.findall(r"I +refs: +([\d,]+)", result.stderr))


class Growth(unittest.TestCase):
    busy = True

    def check(self, way):
        threads = rounds(150, 500)
        counts = {0: [], threads: [], 10 * threads: []}
        # A loaded machine can add to a count but not take from it, so the least of several is the true one.
        for _ in range(3):
            for size, found in counts.items():
                found.append(instructions(way, size))
            none, few, many = map(min, counts.values())
            growth = (many - none) / (few - none)
            if 0 < growth < GROWTH_MAX:
                break
        print(f"{way}: {10 * threads} threads take {growth:.1f} times the instructions of {threads}")
        self.assertTrue(0 < growth < GROWTH_MAX, counts)


for each_way in "signalled", "readersAndWriters", "chainOfMonitors", "future":
    setattr(Growth, f"test_{each_way}", lambda self, way=each_way: self.check(way))
