"""Whatever a target does or holds, a dump ends in bounded time and memory, and the daemon lives."""

import contextlib
import json
import os
import re
import threading
import time
import unittest

from support import (
    AS_NOBODY, JHANG, PROGRAMS, Sandbox, Scenario, background, dump, frame_label, harm, jdks, jhang, needs_root,
    rounds, run, scratch_folder, seeded_random, thread_named, wait_until,
)

HOSTILE = Scenario(PROGRAMS / "hostile")
MEMORY_LIMIT_KIB = 512 << 10
WATCH = [JHANG, "watch", "--interval=200ms", "--threshold=1s", "--output=stdout", "--format=json"]


def order(jvm, action):
    jvm.tell(action)
    jvm.wait_for(f"DOING {action}")
    HOSTILE.settle(jvm.pid)


def kinds(report):
    return [finding["kind"] for finding in report["findings"]]


class HostileCase(unittest.TestCase):
    parallel = True

    def bounded_dump(self, jvm, window="0"):
        """The report, or None if jhang gave an error instead."""
        with scratch_folder() as folder:
            meter = ["time", "--quiet", "--format=%M", f"--output={folder}/peak"]
            result = run(*meter, JHANG, "--format=json", f"--window={window}", jvm.pid)
            self.assertLess(int((folder / "peak").read_text()), MEMORY_LIMIT_KIB)
        self.assertIn(result.returncode, (0, 1, 3, 4), result.stderr)
        if result.returncode == 1:
            self.assertRegex(result.stderr, "exit|ended|(?i:no (such )?process)|zombie|exec")
            return None
        return json.loads(result.stdout)


class Changing(HostileCase):
    def change_during_dumps(self, action):
        random, count, reports = seeded_random(), rounds(5, 200), 0
        for _ in range(count):
            with HOSTILE.start(settle=False) as jvm:
                change = threading.Timer(random.uniform(0, 0.2), jvm.tell, [action])
                change.start()
                report = self.bounded_dump(jvm, random.choice(["0", "100ms"]))
                change.join()
                self.assertEqual(kinds(report) if report else [], [])
                reports += bool(report)
                if action == "exec":
                    self.assertEqual(harm(jvm), [])
        print(f"{count} dumps: {reports} reports, {count - reports} errors that name the cause")

    def test_exits(self):
        self.change_during_dumps("exit")

    def test_execs(self):
        self.change_during_dumps("exec")

    def test_forks(self):
        with HOSTILE.start(settle=False) as jvm:
            jvm.tell("forkOften")
            for _ in range(rounds(10, 500)):
                self.assertEqual(kinds(self.bounded_dump(jvm)), [])
            self.assertEqual(harm(jvm), [])


class Corrupt(HostileCase):
    def assert_deadlock_found(self, jvm, count=1):
        report = self.bounded_dump(jvm)
        self.assertEqual(kinds(report), ["deadlock"] * count)
        return report

    def test_stack(self):
        with HOSTILE.start() as jvm:
            order(jvm, "corruptStack")
            frames = thread_named(self.assert_deadlock_found(jvm), "corruptStack")["frames"]
            self.assertIn("lock_twice", map(frame_label, frames))
            self.assertLess(len(frames), 100)

    def test_thread_list(self):
        for jdk in jdks():
            with self.subTest(jdk=jdk.major), HOSTILE.start(jdk, settle=False) as jvm:
                order(jvm, "corruptThreadList")
                report = self.assert_deadlock_found(jvm)
                tids = [thread["tid"] for thread in report["threads"]]
                self.assertEqual(len(tids), len(set(tids)))
                self.assertTrue(report["capture"]["warnings"])

    def test_names_stay_text(self):
        with HOSTILE.start() as jvm:
            order(jvm, "takeBadNames")
            names = [thread["name"] for thread in self.assert_deadlock_found(jvm, 2)["threads"]]
            self.assertEqual(sum(name.startswith(("c \x1b]0;x", "java \x1b[2J")) for name in names), 2, names)
            for form in ("text", "json", "jstack", "dot", "html"):
                output = jhang(f"--format={form}", "--window=0", jvm.pid).stdout  # decoded strictly
                self.assertIn("[2J", output)
                self.assertIsNone(re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", output), form)

    def test_scribbled_library(self):
        random, count = seeded_random(), rounds(30, 3000)
        with Scenario("native-mutex-abba").start() as jvm, open(jvm.folder / "libnative.so", "r+b", 0) as library:
            original = library.read()
            # The headers, the unwind tables, the debug sections and the section table.
            regions = [(0, 0x400), (0x2000, 0x2200), (0x3000, len(original)), (len(original) - 2400, len(original))]
            for _ in range(count):
                damaged = bytearray(original)
                region = random.choice(regions)
                for _ in range(random.choice([1, 10, 100])):
                    damaged[random.randrange(*region)] = random.choice([0, 0xFF, random.randrange(256)])
                os.pwrite(library.fileno(), damaged, 0)
                self.assert_deadlock_found(jvm)
        print(f"{count} damaged libraries")

    def test_truncated_library(self):
        with HOSTILE.start() as jvm:
            order(jvm, "deadlock")
            for size in (9000, 4096, 40, 0):
                os.truncate(jvm.folder / "libnative.so", size)
                self.assert_deadlock_found(jvm)

    def test_debug_file_that_never_ends(self):
        with Scenario("native-debuglink").start() as jvm:
            debug_file = jvm.folder / "libnative.debug"
            for replace in (os.mkfifo, lambda path: os.symlink("/dev/zero", path)):
                debug_file.unlink()
                replace(debug_file)
                self.assert_deadlock_found(jvm)

    def test_daemon_outlives_them(self):
        with Sandbox(pids=True) as box, background(*WATCH, sandbox=box) as daemon, contextlib.ExitStack() as stack:
            for action in ("corruptStack", "corruptThreadList", "takeBadNames", "deadlock"):
                jvm = stack.enter_context(HOSTILE.start(sandbox=box, settle=False))
                jvm.tell(action)
                wait_until(lambda: re.search(rf'"pid": ?{jvm.inner_pid}\b', daemon.stdout()), f"a report on {action}")
            self.assertEqual(daemon.stop(), 0, daemon.stderr())


@needs_root
class Secrets(unittest.TestCase):
    """jhang is root and the target is not. What the target's user may not read stays unread."""

    parallel = True

    def setUp(self):
        self.vault = self.enterContext(scratch_folder())
        self.vault.chmod(0o700)

    def hide_by_mode(self, path):
        os.chown(path, 0, 0)
        path.chmod(0o600)

    def hide_behind_link(self, path):
        path.chmod(0o644)
        path.symlink_to(path.rename(self.vault / path.name))

    def test_debug_file(self):
        with Scenario("native-debuglink").start(settle=False) as source:
            stripped, debug = ((source.folder / name).read_bytes() for name in ("libnative.so", "libnative.debug"))
        with scratch_folder() as folder:
            (folder / "libnative.so").write_bytes(stripped)
            (folder / "libnative.debug").write_bytes(debug)
            flags = [f"-Djava.library.path={folder}"]
            with Scenario("native-mutex-abba").start(prefix=AS_NOBODY, java_flags=flags) as jvm:
                self.assertIn("take_both", json.dumps(dump(jvm.pid, "--window=0")))
                for hide in (self.hide_by_mode, self.hide_behind_link):
                    hide(folder / "libnative.debug")
                    report = dump(jvm.pid, "--window=0")
                    self.assertEqual(kinds(report), ["deadlock"])
                    self.assertNotIn("take_both", json.dumps(report), hide.__name__)

    def test_mapped_library(self):
        with Scenario("native-mutex-abba").start(prefix=AS_NOBODY) as jvm:
            self.assertIn("take_both", json.dumps(dump(jvm.pid, "--window=0")))
            self.hide_by_mode(jvm.folder / "libnative.so")
            report = dump(jvm.pid, "--window=0")
        self.assertEqual(kinds(report), ["deadlock"])
        self.assertNotIn("take_both", json.dumps(report))

    def test_a_library_cannot_ask_what_files_exist(self):
        secret = self.vault / "secret-word"
        secret.touch()
        with scratch_folder() as folder:
            Scenario("native-mutex-abba").install(folder)
            (folder / "link").write_bytes(bytes(secret) + b"\0" + bytes(range(20)))
            run("objcopy", f"--add-section=.gnu_debugaltlink={folder}/link", folder / "libnative.so", check=True)
            flags = [f"-Djava.library.path={folder}"]
            with Scenario("native-mutex-abba").start(prefix=AS_NOBODY, java_flags=flags) as jvm:
                present = dump(jvm.pid, "--window=0")["capture"]["warnings"]
                secret.unlink()
                self.assertEqual(dump(jvm.pid, "--window=0")["capture"]["warnings"], present)

    def said_of_crash(self, hide):
        """What the daemon says of a crash whose log names a thread "secret-word" and is then hidden."""
        flags = ["-XX:ErrorFile=crash.log", "-XX:-CreateCoredumpOnCrash"]
        with Sandbox(pids=True) as box, HOSTILE.start(sandbox=box, prefix=AS_NOBODY, java_flags=flags) as jvm:
            with background(*WATCH, sandbox=box) as daemon:
                order(jvm, "deadlock")
                daemon.wait_for("deadlock")
                daemon.pause()
                jvm.tell("crash")
                jvm.popen.wait(60)
                log = jvm.folder / "crash.log"
                log.write_bytes(log.read_bytes().replace(b'"crash"', b'"secret-word"'))
                hide(log)
                daemon.resume()
                with Scenario("native-mutex-self").start(sandbox=box):
                    daemon.wait_for("stepper")
                time.sleep(1)
                self.assertEqual(daemon.stop(), 0)
                return daemon.stdout() + daemon.stderr()

    def test_error_file(self):
        self.assertIn("secret-word", self.said_of_crash(lambda path: None))
        for hide in (self.hide_by_mode, self.hide_behind_link):
            self.assertNotIn("secret-word", self.said_of_crash(hide), hide.__name__)
