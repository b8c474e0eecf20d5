"""What the daemon's tests share: a private journal and pid namespace, a daemon, and JVMs that obey."""

import contextlib
import json
import signal
import time
import unittest
from pathlib import Path

from support import JHANG, Sandbox, Scenario, background, scratch_folder, wait_until

PUPPET = Scenario(Path(__file__).resolve().parent / "puppet")
THRESHOLD = 1
DEBUG_LOG = {"SYSTEMD_LOG_LEVEL": "debug"}
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


class WatchCase(unittest.TestCase):
    parallel = True
    journald_conf = ""

    def setUp(self):
        self.stack = contextlib.ExitStack()
        self.addCleanup(self.stack.close)
        self.box = self.stack.enter_context(Sandbox(pids=True, journal=True, journald_conf=self.journald_conf))
        self.folder = self.stack.enter_context(scratch_folder())
        self.config = self.folder / "jhang.conf"
        self.configure("")

    def configure(self, text):
        self.config.write_text(f"[Watch]\nInterval=200ms\nThreshold={THRESHOLD}s\n{text}\n")

    def watch(self, *arguments, prefix=(), **options):
        argv = [*prefix, JHANG, "watch", f"--config={self.config}", *arguments]
        daemon = self.stack.enter_context(background(*argv, sandbox=self.box, **options))
        self.stack.callback(self.stop_cleanly, daemon)
        return daemon

    def stop_cleanly(self, daemon):
        self.assertEqual(daemon.stop(), 0, daemon.stderr())
        self.assertNotIn("Sanitizer", daemon.stderr())
        self.assertNotIn("runtime error", daemon.stderr())

    def jvm(self, *commands, **options):
        return self.stack.enter_context(PUPPET.start(arguments=commands, sandbox=self.box, settle=False, **options))

    def await_log(self, daemon, text, count=1):
        with contextlib.suppress(AssertionError):
            wait_until(lambda: daemon.stderr().count(text) >= count or not daemon.running())
        self.assertGreaterEqual(daemon.stderr().count(text), count, f"no {text!r} in:\n{daemon.stderr()}")

    def await_watch(self, daemon, jvm):
        self.await_log(daemon, f"watching {jvm.inner_pid} ")

    def kinds(self):
        return [entry["JHANG_KIND"] for entry in self.box.entries()]

    def expect(self, *kinds):
        """Waits until the journal has these entries and no others, and returns the last."""
        with contextlib.suppress(AssertionError):
            wait_until(lambda: len(self.kinds()) >= len(kinds), interval=0.2)
        entries = self.box.entries()
        self.assertEqual([entry["JHANG_KIND"] for entry in entries], list(kinds), [e["MESSAGE"] for e in entries])
        return entries[-1] if entries else None

    def expect_no_more(self, *kinds):
        time.sleep(3 * THRESHOLD)
        self.expect(*kinds)


class CrashCase(WatchCase):
    def watched_jvm(self, daemon, prefix=(), **options):
        jvm = self.jvm(prefix=["prlimit", "--core=0", *prefix], **options)
        self.await_watch(daemon, jvm)
        return jvm

    def end(self, jvm, command):
        """Returns the pid that it had."""
        pid = jvm.inner_pid
        jvm.tell(command)
        jvm.popen.wait(60)
        return pid

    def crash(self, daemon, times=1, prefix=()):
        """Returns the last pid."""
        return [self.end(self.watched_jvm(daemon, prefix), "crash") for _ in range(times)][-1]

    def stop_at_once(self, daemon):
        """Two signals together leave it no time to count the crashes that it has folded."""
        daemon.pause()
        daemon.send_signal(signal.SIGINT)
        daemon.send_signal(signal.SIGTERM)
        daemon.resume()


def report_in(entry):
    return json.loads(entry["JHANG_REPORT"])
