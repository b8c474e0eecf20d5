"""The tests that starve a JVM would pass for nothing if support.starve left it its CPU."""

import os
import unittest

from support import background, wait_until
from support.process import stat_fields
from support.starve import STARVABLE, starved, stopped_loops


def cpu_seconds(pid):
    fields = stat_fields(pid)
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Starvation(unittest.TestCase):
    busy = True

    def test_busy_process_gets_a_small_share(self):
        with background(*STARVABLE, "sh", "-c", "while :; do :; done") as target:
            loops = wait_until(lambda: stopped_loops(target.pid), "the loops")
            with starved(target.pid):
                before = cpu_seconds(target.pid)
                wait_until(lambda: sum(map(cpu_seconds, loops)) >= 0.3, "the loops to run")
                self.assertLess(cpu_seconds(target.pid) - before, sum(map(cpu_seconds, loops)) / 10)
            wait_until(lambda: stopped_loops(target.pid), "the loops to stop")
