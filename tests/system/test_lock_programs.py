"""Random lock programs: none that can finish gets a grave verdict, and every certain deadlock is found."""

import collections
import contextlib
import os
import random
import subprocess
import textwrap
import unittest

from lock_generator import SHAPES, churning_program, staged_program
from lock_interpreter import Interpreter
from lock_oracle import Oracle
from lock_verdicts import verdict_faults
from support import dump, jdks, rounds, seeded_random
from support.starve import held_up, starved

# Starvation misleads most where threads keep waking each other.
STARVED_SHARE = {"staged": 0.25, "churning": 0.7}
# In this share of the programs it is jhang that keeps losing the CPU.
HELD_UP_SHARE = 0.3
# None stands for a churning program.
TURNS = [*SHAPES, None, None, None, None]

INSTANT = ["--window=0"]
WINDOW = ["--window=100ms"]
NO_STOP = ["--window=100ms", "--no-stop"]


class Trial:
    """One program, which depends only on the seed and its number, and what jhang made of it."""

    def __init__(self, number):
        chance = random.Random(f"{seeded_random().random()} {number}")
        shape = TURNS[number % len(TURNS)]
        self.number = number
        self.program = staged_program(chance, shape) if shape else churning_program(chance)
        self.family = "staged" if shape else "churning"
        self.oracle = Oracle(self.program)
        self.is_starved = chance.random() < STARVED_SHARE[self.family]
        if not shape:
            self.looks = [WINDOW, NO_STOP, INSTANT, WINDOW]
        elif self.oracle.verdict() == "stall":  # which takes a window to show
            self.looks = [chance.choice([WINDOW, NO_STOP])]
        else:
            self.looks = [chance.choice([WINDOW, NO_STOP, INSTANT])]
        self.environment = held_up() if chance.random() < HELD_UP_SHARE else {}
        self.dumps = 0
        self.faults = []

    def look(self, pid, options):
        report = dump(pid, *options, env=self.environment)
        self.dumps += 1
        for sort, details in verdict_faults(self.oracle, report):
            self.faults.append((sort, f"{' '.join(options)}: {details}"))

    def check_oracle(self, what, predicted, real):
        if set(predicted) != real:
            raise AssertionError(f"the oracle has {sorted(predicted)} {what}, the JVM {sorted(real)}")

    def run(self, interpreter):
        self.check_oracle("queued", self.oracle.waits, interpreter.start(self.program))
        pid = interpreter.jvm.pid
        with starved(pid) if self.is_starved else contextlib.nullcontext():
            for options in self.looks:
                self.look(pid, options)
            interpreter.let_go(self.oracle.actors.keys() - self.oracle.stuck)
            if self.is_starved and not self.oracle.stuck:
                self.look(pid, INSTANT)  # finds threads that were woken and have not run yet
        self.check_oracle("stuck", self.oracle.stuck, interpreter.left_queued())

    def label(self):
        return f"{self.family}, {self.oracle.verdict()}, {'starved' if self.is_starved else 'not starved'}"

    def account(self, jdk):
        seed = os.environ.get("JHANG_SEED", "1")
        settings = f"JHANG_SEED={seed} JHANG_PROGRAM={self.number} JHANG_JDKS={jdk.name}"
        replay = f"{settings} scripts/test --no-sanitizers lock_programs"
        lines = [*(f"{sort}: {details}" for sort, details in self.faults), self.program.script(), f"replay: {replay}"]
        return f"program {self.number} ({self.label()})\n" + textwrap.indent("\n".join(lines), "    ")


def print_counts(trials):
    print(f"{'':48} programs  dumps  failed")
    groups = collections.defaultdict(list)
    for trial in trials:
        groups[trial.label()].append(trial)
    for label, group in [*sorted(groups.items()), ("all", trials)]:
        dumps, failed = sum(trial.dumps for trial in group), sum(bool(trial.faults) for trial in group)
        print(f"{label:48} {len(group):8} {dumps:6} {failed:7}")
    sorts = collections.Counter(sort for trial in trials for sort in {sort for sort, _ in trial.faults})
    for sort, count in sorted(sorts.items()):
        print(f"{sort}: {count} programs")


def program_numbers(jdk):
    """This JDK's share of the programs."""
    if only := os.environ.get("JHANG_PROGRAM"):
        return [int(only)]
    total, place = rounds(60, 2000), jdks().index(jdk)
    return range(total * place // len(jdks()), total * (place + 1) // len(jdks()))


class Verdicts(unittest.TestCase):
    busy = True
    parallel = True

    def check_programs(self, jdk):
        trials = []
        with Interpreter(jdk) as interpreter:
            for trial in map(Trial, program_numbers(jdk)):
                trials.append(trial)
                try:
                    trial.run(interpreter)
                except (AssertionError, OSError, subprocess.TimeoutExpired) as error:
                    trial.faults.append(("broken run", str(error)))
                if trial.faults:
                    print(trial.account(jdk), flush=True)
                # Stuck threads would show in the next program's report.
                if trial.faults or trial.oracle.stuck:
                    interpreter.close()
        print_counts(trials)
        if failed := [trial.number for trial in trials if trial.faults]:
            self.fail(f"{len(failed)} of {len(trials)} programs failed: {failed}")


def add_test(jdk):
    setattr(Verdicts, f"test_jdk{jdk.name}", lambda self: self.check_programs(jdk))


for each_jdk in jdks():
    add_test(each_jdk)
