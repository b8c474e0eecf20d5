"""Collections that move objects during a look hide no hang in silence."""

import os
import signal
import unittest

from support import PROGRAMS, Scenario, dump, jdks, wait_until

MOVING = Scenario(PROGRAMS / "moving")
PAIRS = 100


def deadlocks(report):
    return sum(finding["kind"] == "deadlock" for finding in report["findings"])


class Moving(unittest.TestCase):
    busy = True

    def test_monitors_keep_their_owners(self):
        # The newer the JDK, the more of its monitors have an owner that only their object's address tells.
        newest = max(jdks(), key=lambda jdk: jdk.major)
        with MOVING.start(newest, ["monitors", PAIRS]) as jvm:
            wait_until(lambda: deadlocks(dump(jvm.pid, "--window=0")) == PAIRS, "every cycle to close")
            self.assertEqual([deadlocks(dump(jvm.pid, "--window=0")) for _ in range(10)], [PAIRS] * 10)

    def test_a_collection_that_never_ends_holds_no_dump_up(self):
        newest = max(jdks(), key=lambda jdk: jdk.major)
        with MOVING.start(newest, ["collections", PAIRS]) as jvm:
            for _ in range(5):
                os.kill(jvm.pid, signal.SIGSTOP)
                report = dump(jvm.pid, "--window=0")
                os.kill(jvm.pid, signal.SIGCONT)
                self.assertIn("the process is stopped", " ".join(report["capture"]["warnings"]))

    def test_a_starved_pool_never_passes_for_healthy(self):
        with MOVING.start(jdks()[0], ["pool"]) as jvm:
            for _ in range(5):
                report = dump(jvm.pid, "--window=300ms")
                self.assertTrue(report["findings"] or report["capture"]["partial"], report["capture"])
