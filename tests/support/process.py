"""Running jhang and other programs, plainly or in private namespaces."""

import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from .settings import JHANG, SUPPORT

LOG_SIZE_MAX = 512 << 20


def wait_until(condition, what="a condition", timeout=60, interval=0.05):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout}s in vain for {what}")
        time.sleep(interval)
    return value


@contextlib.contextmanager
def scratch_folder():
    """A temporary folder that other users can enter."""
    with tempfile.TemporaryDirectory(prefix="jhang-test-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def command_line(argv, sandbox, cwd):
    return [str(word) for word in (sandbox.command(argv, cwd) if sandbox else argv)]


def run(*argv, sandbox=None, cwd=None, env=None, timeout=60, **options):
    """Runs a program to its end and returns the CompletedProcess. `env` adds to the environment."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options}
    return subprocess.run(
        command_line(argv, sandbox, cwd), cwd=cwd, env={**os.environ, **(env or {})}, timeout=timeout, **options
    )


def output_of(*argv, timeout=3000, **options):
    result = run(*argv, timeout=timeout, **options)
    assert result.returncode == 0, f"{argv}: {result.stdout[-3000:]}{result.stderr[-3000:]}"
    return result.stdout.strip()


def jhang(*arguments, **options):
    return run(JHANG, *arguments, **options)


def dump(pid, *arguments, **options):
    """The JSON report on a process."""
    result = jhang("dump", "--format=json", *arguments, pid, **options)
    if result.returncode not in (0, 3, 4) or not result.stdout:
        raise AssertionError(f"jhang dump ended with status {result.returncode}: {result.stderr}")
    return json.loads(result.stdout)


def descendants(pid):
    """The process and all below it, parents first."""
    found = [pid]
    for parent in found:
        with contextlib.suppress(OSError):
            for children in Path(f"/proc/{parent}/task").glob("*/children"):
                found += map(int, children.read_text().split())
    return found


def stat_fields(pid, tid=None):
    """Those of a process's or a thread's stat file that follow the name, which may hold any bytes."""
    folder = f"/proc/{pid}/task/{tid}" if tid else f"/proc/{pid}"
    return Path(folder, "stat").read_bytes().rpartition(b")")[2].split()


def is_stopped(pid):
    return stat_fields(pid)[0] == b"T"


class Process:
    """A program in the background. `pid` is as this test sees it, `inner_pid` as the program itself does."""

    def __init__(self, popen, logs):
        self.popen, self.pid, self.logs = popen, popen.pid, logs

    @property
    def inner_pid(self):
        return int(re.search(rb"^NSpid:.*\b(\d+)$", Path(f"/proc/{self.pid}/status").read_bytes(), re.M)[1])

    def read_log(self, name):
        """A program that logs in an endless loop must fail its test, and not fill the machine's memory."""
        if (self.logs / name).stat().st_size > LOG_SIZE_MAX:
            raise AssertionError(f"{self.popen.args} floods its {name}")
        return (self.logs / name).read_text(errors="replace")

    def stdout(self):
        return self.read_log("stdout")

    def stderr(self):
        return self.read_log("stderr")

    def running(self):
        return self.popen.poll() is None

    def send_signal(self, number):
        os.kill(self.pid, number)

    def pause(self):
        """Stops it until resume(). nsenter stops when its child does, and must have before it is continued."""
        self.send_signal(signal.SIGSTOP)
        wait_until(lambda: is_stopped(self.pid) and is_stopped(self.popen.pid), "the process to stop", interval=0.005)

    def resume(self):
        self.send_signal(signal.SIGCONT)
        self.popen.send_signal(signal.SIGCONT)

    def tell(self, line=""):
        """Writes a line to its stdin."""
        self.popen.stdin.write(f"{line}\n".encode())
        self.popen.stdin.flush()

    def wait_for(self, text, timeout=60):
        """Waits until stdout holds the text."""
        with contextlib.suppress(AssertionError):
            wait_until(lambda: text in self.stdout() or not self.running(), timeout=timeout)
        if text not in self.stdout():
            raise AssertionError(f"{self.popen.args} did not print {text!r}:\n{self.stdout()}{self.stderr()}")

    def stop(self, number=signal.SIGTERM):
        """Signals it and returns its exit status."""
        if self.running():
            self.send_signal(number)
        return self.popen.wait(60)


@contextlib.contextmanager
def background(*argv, sandbox=None, cwd=None, env=None, **options):
    """Yields a Process, and kills its whole process group afterwards."""
    with scratch_folder() as logs, open(logs / "stdout", "wb") as stdout, open(logs / "stderr", "wb") as stderr:
        options = {"stdin": subprocess.PIPE, "stdout": stdout, "stderr": stderr, "start_new_session": True, **options}
        popen = subprocess.Popen(
            command_line(argv, sandbox, cwd), cwd=cwd, env={**os.environ, **(env or {})}, **options
        )
        process = Process(popen, logs)
        try:
            if sandbox and sandbox.pids:  # nsenter forks, and passes no signal on
                wait_until(lambda: descendants(popen.pid)[1:] or not process.running(), "nsenter", interval=0.005)
                process.pid = descendants(popen.pid)[:2][-1]
            yield process
        finally:
            if sandbox and sandbox.pids and process.running():
                # Let nsenter reap it: a namespace cannot end while an orphan outside holds one of its pids.
                with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    process.send_signal(signal.SIGKILL)
                    popen.send_signal(signal.SIGCONT)
                    popen.wait(10)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(popen.pid, signal.SIGKILL)
            popen.kill()
            popen.wait()
            if popen.stdin:
                with contextlib.suppress(BrokenPipeError):
                    popen.stdin.close()


class Sandbox(contextlib.ExitStack):
    """A private mount namespace, with a pid namespace and a journald of its own if asked for.

    Pass it as `sandbox=` to run, jhang, dump, background and Scenario.start.
    """

    def __init__(self, pids=False, journal=False, journald_conf=""):
        super().__init__()
        self.pids, self.journal, self.journald_conf = pids, journal, journald_conf

    def __enter__(self):
        if os.geteuid() != 0:
            raise unittest.SkipTest("needs root")
        argv = ["unshare", "--mount"]
        argv += ["--pid", "--fork", "--kill-child", "--mount-proc"] if self.pids else []
        argv += [SUPPORT / "with-journald"] if self.journal else []
        argv += ["bash", "-c", "echo READY; read -r"]
        with contextlib.ExitStack() as stack:
            holder = stack.enter_context(background(*argv, env={"JOURNALD_CONF": self.journald_conf}))
            holder.wait_for("READY")
            self.member = descendants(holder.pid)[-1]
            stack.callback(holder.popen.communicate, b"\n", timeout=60)
            self.push(stack.pop_all())
        return self

    def command(self, argv, cwd=None):
        namespaces = ["--mount", "--pid"] if self.pids else ["--mount"]
        return ["nsenter", f"--target={self.member}", *namespaces, "env", f"--chdir={cwd or os.getcwd()}", *argv]

    def entries(self, *matches):
        """jhang's entries in the private journal, oldest first, as dictionaries of fields."""
        run("journalctl", "--sync", sandbox=self, check=True)
        listing = run("journalctl", "-q", "--all", "-o", "json", "-t", "jhang", *matches, sandbox=self, check=True)
        return [json.loads(line) for line in listing.stdout.split("\n") if line]
