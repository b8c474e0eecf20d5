"""The daemon beside JVMs that start, hang, recover and die. $JHANG_SOAK_SECONDS sets the length."""

import collections
import contextlib
import json
import os
import re
import signal
import sys
import time
from pathlib import Path

from support import run, seeded_random, wait_until
from support.process import descendants
from watching import PUPPET, WatchCase

JVMS = 3
HANGS = {"deadlock": "deadlock", "stall": "stall", "native-stall": "stall"}
PATIENCE = 120


class Actor:
    """One JVM's life. `owed` holds the entries that the journal has yet to get about it."""

    def __init__(self, box):
        self.stack = contextlib.ExitStack()
        self.jvm = self.stack.enter_context(PUPPET.start(sandbox=box, prefix=["prlimit", "--core=0"], settle=False))
        self.pid = self.jvm.inner_pid
        self.owed, self.hung, self.ended, self.acted_at = [], False, False, time.monotonic()

    def act(self, random):
        if random.random() < 0.25:
            command = random.choice(["kill", "exit", "crash"])
            self.owed = ["recovered"] * self.hung + ["crash"] * (command == "crash")
            self.ended = True
        elif self.hung:
            command, self.owed, self.hung = "release", ["recovered"], False
        else:
            command = random.choice(list(HANGS))
            self.owed, self.hung = [HANGS[command]], True
        if command == "kill":
            self.jvm.send_signal(signal.SIGKILL)
        else:
            self.jvm.tell(command)
        self.acted_at = time.monotonic()
        return command


class Soak(WatchCase):
    cursor = None

    def new_entries(self):
        # --cursor-file fails while there is no entry yet.
        after = [f"--after-cursor={self.cursor}"] if self.cursor else []
        fields = "--output-fields=JHANG_KIND,JHANG_PID,JHANG_SUMMARY"
        listing = run("journalctl", "-q", "-o", "json", "-t", "jhang", fields, *after, sandbox=self.box, check=True)
        entries = [json.loads(line) for line in listing.stdout.splitlines()]
        self.cursor = entries[-1]["__CURSOR"] if entries else self.cursor
        return entries

    def fault(self, text, counts):
        """The run goes on, so that a long one still gives its counts."""
        print(time.strftime("%T"), text, file=sys.stderr, flush=True)
        counts["faults"] += 1

    def settle_accounts(self, actors, counts):
        for entry in self.new_entries():
            owed = next((actor.owed for actor in actors if str(actor.pid) == entry["JHANG_PID"]), [])
            if entry["JHANG_KIND"] in owed:
                owed.remove(entry["JHANG_KIND"])
            else:
                self.fault(f"an entry that nothing called for: {entry}", counts)
            counts[f"{entry['JHANG_KIND']} entries"] += 1
        for actor in actors:
            if actor.owed and time.monotonic() - actor.acted_at > PATIENCE:
                state = "runs" if actor.jvm.running() else "has ended"
                self.fault(f"no entry {actor.owed} about {actor.pid}, which {state}: {actor.jvm.stdout()}", counts)
                actor.owed, actor.ended = [], True

    def play(self, daemon, seconds, random, counts):
        """Ends with no JVM left, and every entry accounted for."""
        actors, deadline = [], time.monotonic() + seconds
        self.addCleanup(lambda: [actor.stack.close() for actor in actors])
        while (playing := time.monotonic() < deadline) or actors:
            if playing and len(actors) < JVMS:
                actors.append(Actor(self.box))
                self.await_watch(daemon, actors[-1].jvm)
                counts["JVMs"] += 1
            time.sleep(0.5)
            self.settle_accounts(actors, counts)
            for actor in [actor for actor in actors if not actor.owed]:
                if actor.ended or not (playing or actor.hung):
                    actor.stack.close()
                    actors.remove(actor)
                elif random.random() < 0.6:
                    counts[actor.act(random)] += 1

    def footprint(self, daemon):
        """Its private memory in KiB and its descriptors, at rest."""
        time.sleep(1)
        wait_until(lambda: len(descendants(daemon.pid)) == 1, "the daemon's children to end")
        memory = int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{daemon.pid}/status").read_text())[1])
        counts = [time.sleep(0.03) or len(os.listdir(f"/proc/{daemon.pid}/fd")) for _ in range(10)]
        return memory, min(counts)

    def test_every_hang_is_reported_once_and_nothing_grows(self):
        seconds = float(os.environ.get("JHANG_SOAK_SECONDS", 15))
        random, counts = seeded_random(), collections.Counter(faults=0)
        self.configure("RateLimitBurst=0")
        # AddressSanitizer would keep what is freed.
        daemon = self.watch(env={"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"})

        self.play(daemon, seconds / 3, random, counts)
        memory_before, descriptors_before = self.footprint(daemon)
        self.play(daemon, seconds * 2 / 3, random, counts)
        memory, descriptors = self.footprint(daemon)
        self.settle_accounts([], counts)

        summary = ", ".join(f"{count} {name}" for name, count in sorted(counts.items()))
        print(f"soak of {seconds:.0f}s: {summary}; memory {memory_before} then {memory} KiB, "
              f"descriptors {descriptors_before} then {descriptors}", file=sys.stderr)
        self.assertEqual(counts["faults"], 0)
        self.assertGreater(counts["recovered entries"], 0)
        self.assertEqual(descriptors, descriptors_before)
        self.assertLess(memory - memory_before, 512)
        self.assertEqual(run("ls", "/run/jhang", sandbox=self.box).stdout, "")
        complaints = [line for line in daemon.stderr().splitlines() if not re.search("watching|writing a core", line)]
        self.assertEqual(complaints, [])
