"""jhang and a JVM together under gVisor, whose /proc says neither where a thread sleeps nor when it ran."""

import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import time
import unittest

from support import (
    JHANG, PROGRAMS, Scenario, background, default_jdk, report_faults, run, scenarios, scratch_folder,
    wait_until,
)
from support.settings import long_form
from watching import PUPPET

SMALL_JVM = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
# Starts its arguments as $jvm, and runs each line of its input.
SHELL = """
mkfifo /dev/shm/input
"$@" <>/dev/shm/input & jvm=$!
while read -r command; do eval "$command"; echo "DONE $?"; done
"""
WATCH = f"{shlex.quote(JHANG)} watch --interval=200ms --threshold=1s --output=stdout --format=json"


class Guest:
    def __init__(self, shell):
        self.shell = shell

    def run(self, command):
        """Returns the exit status, and what was printed meanwhile."""
        start = len(self.shell.stdout())
        self.shell.tell(command)
        done = wait_until(lambda: re.match(r"(?s)(.*)DONE (\d+)\n", self.shell.stdout()[start:]), command, 120)
        return int(done[2]), done[1]

    def dump(self, options=""):
        status, output = self.run(f"{shlex.quote(JHANG)} dump --format=json {options} $jvm")
        if not output:
            raise AssertionError(f"jhang dump ended with status {status}: {self.shell.stderr()}")
        return json.loads(output)

    def reports(self):
        return [json.loads(line) for line in re.findall(r"^\{.*\}$", self.shell.stdout(), re.M)]


@unittest.skipUnless(os.geteuid() == 0 and shutil.which("runsc"), "needs root and runsc")
class Gvisor(unittest.TestCase):
    parallel = True

    @contextlib.contextmanager
    def start(self, scenario):
        with scratch_folder() as folder, scratch_folder() as state:
            runsc = ["runsc", f"--root={state}", "--network=none", "--ignore-cgroups", "do", f"--cwd={folder}"]
            if (trial := run(*runsc, "true")).returncode:
                self.skipTest(f"runsc cannot start a sandbox here: {trial.stderr}")
            scenario.install(folder)
            java = scenario.command(default_jdk(), SMALL_JVM)
            with background(*runsc, "bash", "-c", SHELL, "bash", *java) as shell:
                try:
                    shell.wait_for("READY", timeout=180)
                    yield Guest(shell)
                    self.assertNotIn("HARMED", shell.stdout())
                finally:
                    shell.popen.stdin.close()
                    shell.popen.wait(60)

    def check_found(self, name):
        scenario = Scenario(name)
        with self.start(scenario) as guest:
            report = wait_until(lambda: (report := guest.dump())["findings"] and report, "a finding")
        self.assertEqual(report_faults(scenario, report), [])

    def check_quiet(self, scenario):
        with self.start(scenario) as guest:
            time.sleep(1)
            report = guest.dump()
        self.assertEqual((report["findings"], report["capture"]["partial"]), ([], True))
        return report

    def test_a_cycle_through_java_and_native_locks(self):
        self.check_found("mixed-three-worlds")

    def test_a_cycle_of_mutexes_takes_a_stop(self):
        scenario = Scenario("native-mutex-abba")
        with self.start(scenario) as guest:
            report = wait_until(lambda: (report := guest.dump())["findings"] and report, "a finding")
            self.assertEqual(report_faults(scenario, report), [])
            report = guest.dump("--no-stop")
        self.assertEqual((report["findings"], report["capture"]["partial"]), ([], True))
        self.assertRegex("\n".join(report["capture"]["warnings"]), r"(?s)where a thread sleeps.*--no-stop.*stalls")

    def test_no_thread_is_stopped_for_a_lock_that_it_already_has(self):
        report = self.check_quiet(Scenario(PROGRAMS / "after-lock"))
        self.assertEqual(report["capture"]["longest_pause_us"], 0)
        self.assertNotIn("sigaltstack", "\n".join(report["capture"]["warnings"]))

    def test_no_thread_is_stopped_where_a_handler_can_have_its_own_stack(self):
        report = self.check_quiet(Scenario(PROGRAMS / "handler-stack"))
        self.assertEqual(report["capture"]["longest_pause_us"], 0)
        self.assertIn("libnative.so uses sigaltstack", "\n".join(report["capture"]["warnings"]))

    def test_contention_is_no_deadlock(self):
        self.check_quiet(Scenario("healthy-timed-backoff"))

    def test_the_daemon_finds_a_deadlock_that_forms_later_and_ends_it(self):
        with self.start(PUPPET) as guest:
            guest.run(r"printf '[Watch]\nAction=kill\n' >/dev/shm/conf")
            guest.run(f"{WATCH} --config=/dev/shm/conf & sleep 4")
            self.assertEqual(guest.reports(), [])
            status, _ = guest.run("echo deadlock >/dev/shm/input; wait $jvm")
            self.assertEqual(status, 128 + signal.SIGKILL, guest.shell.stderr())
            self.assertEqual([finding["kind"] for finding in guest.reports()[0]["findings"]], ["deadlock"])

    @long_form
    def test_no_healthy_jvm_gets_a_finding(self):
        for scenario in scenarios():
            is_plain = not {"root", "needs", "python", "java_flags", "env"} & scenario.expect.keys()
            if scenario.name.startswith("healthy-") and is_plain and scenario.runs_on(default_jdk()):
                with self.subTest(scenario.name):
                    self.check_quiet(scenario)
