"""A JVM that checks its own signals, system calls and large transfers notices nothing, whatever happens to jhang."""

import collections
import concurrent.futures
import os
import signal
import time
import unittest

from support import JHANG, PROGRAMS, Scenario, background, dump, harm, held_threads, rounds, seeded_random, wait_until


class SelfChecking(unittest.TestCase):
    busy = True
    options, counter = [], "threads_sampled"

    def setUp(self):
        self.jvm = self.enterContext(Scenario(PROGRAMS / "self-checking").start())
        self.random = seeded_random()
        self.questions = 0

    def await_progress(self):
        """Returns each worker's count of steps, once every one of them has taken another."""
        self.questions += 1
        question = f"steps {self.questions}: "
        self.jvm.tell(question)
        self.jvm.wait_for(question)
        return self.jvm.stdout().rpartition(question)[2].partition("\n")[0]

    def assert_healthy(self, window):
        report = dump(self.jvm.pid, f"--window={window}", *self.options)
        self.assertEqual(report["findings"], [])
        return report["capture"].get(self.counter, 0)

    def dump_until_taken(self, taken, at_once):
        """On a busy machine, a short look may never see a thread compute for long enough to take it."""
        with concurrent.futures.ThreadPoolExecutor(at_once) as pool:
            for _ in range(60):
                taken = taken or sum(pool.map(self.assert_healthy, ["3s"] * at_once))
        return taken

    def test_repeated_dumps(self):
        dumps = rounds(100, 10000)
        taken = sum(self.assert_healthy("1s" if number % 50 == 0 else "0") for number in range(dumps))
        taken = self.dump_until_taken(taken, 1)
        print(f"{dumps} dumps, {self.counter} {taken}; steps checked: {self.await_progress()}")
        self.assertEqual(harm(self.jvm), [])
        self.assertGreater(taken, 0)

    def test_two_at_once(self):
        dumps = rounds(20, 1000)
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            taken = sum(pool.map(self.assert_healthy, ["0"] * dumps))
        taken = self.dump_until_taken(taken, 2)
        self.await_progress()
        print(f"{dumps} dumps, two at a time, {self.counter} {taken}")
        self.assertEqual(harm(self.jvm), [])
        self.assertGreater(taken, 0)

    def interrupt_a_dump(self, number, delay):
        """Signals jhang's process group, as a terminal does. Returns whether the dump was under way."""
        # The kernel drops a SIGTSTP for a group that is alone in its session.
        options = {"start_new_session": False, "process_group": 0}
        command = ["env", "--default-signal", JHANG, "--window=0", *self.options, self.jvm.pid]
        with background(*command, **options) as dumper:
            time.sleep(delay)
            under_way = dumper.running()
            if under_way:
                os.killpg(dumper.pid, number)
            self.await_progress()
            wait_until(lambda: not held_threads(self.jvm.pid), f"the threads' release after {number.name}", 20)
            if number == signal.SIGTSTP and dumper.running():
                os.killpg(dumper.pid, signal.SIGCONT)
                self.assertEqual(dumper.popen.wait(60), 0, dumper.stderr())
        return under_way

    def interrupt_dumps(self, count, signals):
        start = time.monotonic()
        self.assert_healthy("0")
        duration = time.monotonic() - start
        hits = collections.Counter()
        while hits.total() < count:
            number = self.random.choice(signals)
            hits[number.name] += self.interrupt_a_dump(number, self.random.uniform(0, duration))
        return dict(hits)

    def test_interrupted_or_suspended(self):
        print("dumps cut short:", self.interrupt_dumps(rounds(20, 666), [signal.SIGINT, signal.SIGTSTP]))
        self.assertEqual(harm(self.jvm), [])

    def test_killed(self):
        print("dumps cut short:", self.interrupt_dumps(rounds(15, 334), [signal.SIGKILL]))
        self.assertEqual(harm(self.jvm), [])


class SelfCheckingWithPtrace(SelfChecking):
    options, counter = ["--ptrace"], "threads_stopped"

    def test_killed(self):
        hits = self.interrupt_dumps(rounds(15, 334), [signal.SIGKILL])
        # Killed between stopping a thread and restarting its call, jhang leaks that one EINTR.
        faults = harm(self.jvm)
        leaks = [fault for fault in faults if fault.endswith("returned -1: Interrupted system call")]
        print(f"dumps cut short: {hits}; calls that saw EINTR: {len(leaks)}")
        self.assertEqual(faults, leaks)
        self.assertLessEqual(len(leaks), hits["SIGKILL"])
