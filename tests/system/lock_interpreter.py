"""Drives the JVM that runs lock programs."""

import contextlib

from support import PROGRAMS, Scenario, wait_until
from support.starve import STARVABLE


class Interpreter(contextlib.ExitStack):
    """Starts a JVM when it needs one, and keeps it for the next program unless it is closed."""

    def __init__(self, jdk):
        super().__init__()
        self.jdk = jdk
        self.scenario = Scenario(PROGRAMS / "lock-programs")
        self.jvm = None
        self.lines_read = 0

    def close(self):
        self.jvm = None
        super().close()

    def start(self, program):
        """Returns the threads that queued."""
        if not self.jvm:
            self.jvm = self.enter_context(self.scenario.start(self.jdk, prefix=STARVABLE, settle=False))
            self.lines_read = 1  # READY, whose newline may not be there yet
        self.jvm.tell(f"{program.script()}\nstart")
        return self.answer("started")

    def let_go(self, finishers):
        """Ends the timed waits, the sleeps and the churning."""
        self.jvm.tell(" ".join(["finish", *finishers]))

    def left_queued(self):
        """The threads that are still queued when those named to let_go have ended."""
        return self.answer("finished")

    def lines(self):
        return self.jvm.stdout().split("\n")[:-1]

    def answer(self, word):
        def has_answered():
            return len(self.lines()) > self.lines_read or not self.jvm.running()

        wait_until(has_answered, f"the program to have {word}", interval=0.005)
        unread = self.lines()[self.lines_read:]
        if not unread or not unread[0].startswith(word):
            raise AssertionError(f"the JVM did not say {word!r}: {unread} {self.jvm.stderr()[-2000:]}")
        self.lines_read += 1
        return set(unread[0].split()[1:])
