"""The daemon beside JVMs that start, hang, recover and die, or only look hung. $JHANG_SOAK_SECONDS sets the length.

Each lane is a generator that runs one JVM after another, and yields while it waits.
"""

import collections
import contextlib
import itertools
import json
import os
import re
import signal
import sys
import time
from pathlib import Path

from support import Scenario, default_jdk, jdks, run, scenarios, seeded_random, wait_until
from support.process import descendants
from watching import PUPPET, WatchCase

SECONDS = float(os.environ.get("JHANG_SOAK_SECONDS", 15))
# In a long run on a loaded machine, some healthy JVM will really stand still for a second or two.
THRESHOLD = 2 if SECONDS < 60 else 5
TICK = THRESHOLD / 5
PATIENCE = 180
# A survey may come only once in four thresholds, and reports what is the same one later.
HEALTHY_STAY = 6 * THRESHOLD
HUNG_STAY = 3 * THRESHOLD
REST_BETWEEN_BUSY_JVMS = 60
GROWTH_MAX_KIB = 512
# AddressSanitizer would keep what is freed, and glibc up to twice the largest block so far.
RETURN_FREED_MEMORY = {
    "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0",
    "MALLOC_MMAP_THRESHOLD_": str(64 << 10),
}

PUPPET_HANGS = {"deadlock": "deadlock", "stall": "stall", "native-stall": "stall"}
RESIDENTS = ["healthy-idle", "work-pool-starved"]


def entry_label(kind, cause):
    return f"{kind}/{cause}" if cause else kind


def jdk_for(scenario):
    return next(filter(scenario.runs_on, [default_jdk(), *jdks()]), None)


def repertoire():
    """The causes beyond plain locks, and every healthy scenario. One with a launcher may hide its pid."""
    return [
        scenario for scenario in scenarios()
        if scenario.name.startswith(("work-", "foreign-", "healthy-")) and "launch" not in scenario.files
        and jdk_for(scenario) and all(map(os.path.exists, scenario.expect.get("needs", [])))
    ]


class Actor:
    """A JVM. `owed` holds the entries that the journal has yet to get about it."""

    def __init__(self, scenario, jvm):
        self.jvm, self.pid, self.owed = jvm, jvm.inner_pid, []
        self.name = f"{scenario.name} ({self.pid})"


class Soak(WatchCase):
    time_limit = SECONDS + 1200

    def setUp(self):
        super().setUp()
        self.cursor, self.actors, self.faults = None, {}, []
        self.counts = collections.defaultdict(collections.Counter)
        self.random = seeded_random()
        everything = repertoire()
        self.random.shuffle(everything)
        quiet = [scenario for scenario in everything if not scenario.expect.get("busy")]
        self.hung = itertools.cycle([scenario for scenario in quiet if scenario.expect["finding"]])
        self.healthy = itertools.cycle([scenario for scenario in quiet if not scenario.expect["finding"]])
        self.busy = itertools.cycle([scenario for scenario in everything if scenario not in quiet])

    def fault(self, text):
        """The run goes on, so that a long one still gives its counts."""
        self.faults.append(f"{time.strftime('%T')} {text}")
        print(self.faults[-1], file=sys.stderr, flush=True)

    def new_entries(self):
        # --cursor-file fails while there is no entry yet.
        after = [f"--after-cursor={self.cursor}"] if self.cursor else []
        fields = "--output-fields=JHANG_KIND,JHANG_CAUSE,JHANG_PID,JHANG_SUMMARY"
        command = ["journalctl", "-q", "-o", "json", "-t", "jhang", fields, *after]
        listing = run(*command, sandbox=self.box, check=True, timeout=PATIENCE)
        entries = [json.loads(line) for line in listing.stdout.splitlines()]
        self.cursor = entries[-1]["__CURSOR"] if entries else self.cursor
        return entries

    def settle_accounts(self):
        for entry in self.new_entries():
            kind = entry["JHANG_KIND"]
            label = kind if kind == "recovered" else entry_label(kind, entry.get("JHANG_CAUSE"))
            self.counts["entries"][label] += 1
            actor = self.actors.get(int(entry["JHANG_PID"]))
            if actor and label in actor.owed:
                actor.owed.remove(label)
            else:
                about = actor.name if actor else entry["JHANG_PID"]
                self.fault(f"nothing called for {label} about {about}: {entry['JHANG_SUMMARY']}")

    def playing(self):
        return time.monotonic() < self.deadline

    def stay(self, seconds):
        end = time.monotonic() + seconds
        while self.playing() and time.monotonic() < end:
            yield

    def await_entries(self, actor, *labels):
        """Returns whether they came. Patience is counted in ticks, which a loaded machine stretches."""
        actor.owed = list(labels)
        for _ in range(int(PATIENCE / TICK)):
            if not actor.owed:
                return True
            yield
        state = "runs" if actor.jvm.running() else "has ended"
        self.fault(f"no {actor.owed} about {actor.name}, which {state}: {actor.jvm.stdout()[-500:]}")
        return False

    @contextlib.contextmanager
    def actor(self, scenario):
        options = {"sandbox": self.box, "prefix": ["prlimit", "--core=0"], "settle": False}
        with scenario.start(jdk_for(scenario), **options) as jvm:
            actor = Actor(scenario, jvm)
            # An ended JVM stays here, to give its name to a late entry, until its pid is used again.
            self.actors[actor.pid] = actor
            yield actor

    def await_being_watched(self, actor, log_start):
        """Only what was logged since `log_start` counts, as a long run uses pids again."""
        for _ in range(int(PATIENCE / TICK)):
            if f"watching {actor.pid} " in self.daemon.stderr()[log_start:]:
                return
            yield
        self.fail(f"the daemon did not find {actor.name}:\n{self.daemon.stderr()[-2000:]}")

    def puppet_life(self):
        log_start = len(self.daemon.stderr())
        with self.actor(PUPPET) as actor:
            self.counts["JVMs"]["puppets"] += 1
            yield from self.await_being_watched(actor, log_start)
            hung, alive = False, True
            while alive and (self.playing() or hung):
                if self.random.random() < 0.25:
                    command, alive = self.random.choice(["kill", "exit", "crash"]), False
                    owed = ["recovered"] * hung + ["crash"] * (command == "crash")
                elif hung:
                    command, owed, hung = "release", ["recovered"], False
                else:
                    command, hung = self.random.choice(list(PUPPET_HANGS)), True
                    owed = [PUPPET_HANGS[command]]
                if command == "kill":
                    actor.jvm.send_signal(signal.SIGKILL)
                else:
                    actor.jvm.tell(command)
                self.counts["commands to puppets"][command] += 1
                alive &= yield from self.await_entries(actor, *owed)
                yield from self.stay(self.random.uniform(0, THRESHOLD))

    def scenario_life(self, scenario, seconds=None):
        """It stays for long enough to get a false or a second report, and is then killed."""
        finding = scenario.expect["finding"]
        owed = [entry_label(finding["kind"], finding.get("cause"))] if finding else []
        log_start = len(self.daemon.stderr())
        with self.actor(scenario) as actor:
            self.counts["JVMs"]["hung scenarios" if finding else "healthy scenarios"] += 1
            reported = yield from self.await_entries(actor, *owed)
            yield from self.await_being_watched(actor, log_start)
            yield from self.stay(seconds or (HUNG_STAY if finding else HEALTHY_STAY))
            if not actor.jvm.running() or "HARMED" in actor.jvm.stdout():
                self.fault(f"{actor.name} was harmed: {actor.jvm.stdout()[-500:]}{actor.jvm.stderr()[-500:]}")
            if finding and reported and actor.jvm.running():
                actor.jvm.send_signal(signal.SIGKILL)
                yield from self.await_entries(actor, "recovered")

    def puppet_lane(self):
        while self.playing():
            yield from self.puppet_life()

    def scenario_lane(self, deck, rest=0):
        yield from self.stay(rest)
        while self.playing():
            yield from self.scenario_life(next(deck))
            yield from self.stay(rest)

    def lanes(self):
        return [
            *(self.scenario_life(Scenario(name), SECONDS) for name in RESIDENTS),
            self.puppet_lane(),
            self.puppet_lane(),
            self.scenario_lane(self.hung),
            self.scenario_lane(self.healthy),
            self.scenario_lane(self.busy, REST_BETWEEN_BUSY_JVMS),
        ]

    def play(self, seconds):
        """Ends with no JVM left, and every entry accounted for."""
        self.deadline = time.monotonic() + seconds
        with contextlib.ExitStack() as stack:
            lanes = [stack.enter_context(contextlib.closing(lane)) for lane in self.lanes()]
            while lanes := [lane for lane in lanes if next(lane, "ended") != "ended"]:
                time.sleep(TICK)
                self.settle_accounts()
                self.assertTrue(self.daemon.running(), "the daemon has ended")

    def footprint(self):
        """Its private memory in KiB and its descriptors, at rest. It has a thread for each JVM that it watches."""
        folder = Path(f"/proc/{self.daemon.pid}")

        def at_rest():
            return len(descendants(self.daemon.pid)) == 1 and len(os.listdir(folder / "task")) == 1

        def look():
            time.sleep(TICK / 5)
            memory = int(re.search(r"RssAnon:\s+(\d+)", (folder / "status").read_text())[1])
            return memory, len(os.listdir(folder / "fd"))

        wait_until(at_rest, "the daemon's children and threads to end", PATIENCE)
        memory, descriptors = zip(*(look() for _ in range(15)))
        return min(memory), min(descriptors)

    def print_counts(self):
        print(f"soak of {SECONDS:.0f}s: {len(self.faults)} faults", file=sys.stderr)
        for title, counts in sorted(self.counts.items()):
            listed = ", ".join(f"{count} {name}" for name, count in sorted(counts.items()))
            print(f"{counts.total()} {title}: {listed}", file=sys.stderr)

    def test_every_hang_is_reported_once_and_nothing_grows(self):
        self.addCleanup(self.print_counts)
        self.configure(f"Interval={TICK * 500:.0f}ms\nThreshold={THRESHOLD}s\nRateLimitBurst=0")
        self.daemon = self.watch(env=RETURN_FREED_MEMORY)

        self.play(SECONDS / 3)
        memory_before, descriptors_before = self.footprint()
        self.play(SECONDS * 2 / 3)
        memory, descriptors = self.footprint()
        self.settle_accounts()

        print(f"the daemon: {memory_before} then {memory} KiB, {descriptors_before} then {descriptors} descriptors",
              file=sys.stderr)
        for line in self.daemon.stderr().splitlines():
            if not re.search("watching|writing a core", line):
                self.fault(f"the daemon logged: {line}")
        self.assertEqual(self.faults, [])
        self.assertGreater(self.counts["entries"]["recovered"], 0)
        self.assertEqual(descriptors, descriptors_before)
        self.assertLess(memory - memory_before, GROWTH_MAX_KIB)
        self.assertEqual(run("ls", "/run/jhang", sandbox=self.box).stdout, "")
