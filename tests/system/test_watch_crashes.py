"""No crash is lost in silence, and a crash loop does not flood the journal."""

import json
import os
import time

from support import PROGRAMS, compile_native, jhang, run, wait_until
from watching import DEBUG_LOG, NOBODY, THRESHOLD, CrashCase, report_in

COREDUMP_MESSAGE_ID = "fc2e22bc6ee647b6b90729ab34a250b1"


class ClockSteps(CrashCase):
    def watch_until_a_step_back(self, seconds, start_jvm):
        flag = self.folder / "fast"
        flag.write_text("." * seconds)
        library = compile_native(PROGRAMS / "fast-clock.c", "fast-clock.so", ["-shared"])
        jvm = start_jvm()
        self.await_watch(self.watch(prefix=["env", f"LD_PRELOAD={library}", f"FAST_CLOCK={flag}"]), jvm)
        flag.unlink()
        return jvm

    def jvm_found_before_a_step_back(self):
        return self.watch_until_a_step_back(3600, lambda: self.jvm(prefix=["prlimit", "--core=0"]))

    def log_core(self, pid, name):
        entry = f"MESSAGE=core\nMESSAGE_ID={COREDUMP_MESSAGE_ID}\nCOREDUMP_PID={pid}\nCOREDUMP_UID=0\n" \
            f"COREDUMP_FILENAME=/var/lib/systemd/coredump/{name}\n"
        run("logger", "--journald", input=entry, sandbox=self.box, check=True)

    def test_the_log_is_found(self):
        self.end(self.jvm_found_before_a_step_back(), "crash")
        self.expect("crash")

    def test_the_core_is_found(self):
        pattern = self.folder / "core_pattern"
        pattern.write_text("|/lib/systemd/systemd-coredump\n")
        run("mount", "--bind", pattern, "/proc/sys/kernel/core_pattern", sandbox=self.box, check=True)
        jvm = self.jvm_found_before_a_step_back()
        self.log_core(jvm.inner_pid, "core.java")
        self.end(jvm, "crash")
        self.assertEqual(report_in(self.expect("crash"))["findings"][0]["core_file"], "/var/lib/systemd/coredump/core.java")

    def test_the_log_of_the_run_before_is_still_no_crash(self):
        crashed = self.jvm(prefix=["prlimit", "--core=0"])
        old_pid = self.end(crashed, "crash")
        text = (crashed.folder / f"hs_err_pid{old_pid}.log").read_text()
        written_at = time.time() + 3600 - 1  # by the fast clock
        jvm = self.jvm_found_before_a_step_back()
        log = jvm.folder / f"hs_err_pid{jvm.inner_pid}.log"
        log.write_text(text.replace(f"pid={old_pid},", f"pid={jvm.inner_pid},"))
        os.utime(log, (written_at, written_at))
        self.end(jvm, "exit")
        self.expect_no_more()

    def jvm_beside_an_earlier_log(self, seconds_ahead):
        crashed = self.jvm(prefix=["prlimit", "--core=0"])
        old_pid = self.end(crashed, "crash")
        text = (crashed.folder / f"hs_err_pid{old_pid}.log").read_text()
        log = self.folder / "hs_err.log"
        written_at = time.time() + seconds_ahead
        jvm = self.jvm(prefix=["prlimit", "--core=0"], java_flags=[f"-XX:ErrorFile={log}"])
        log.write_text(text.replace(f"pid={old_pid},", f"pid={jvm.inner_pid},"))
        os.utime(log, (written_at, written_at))
        return jvm

    def jvm_found_beside_a_log_from_the_future(self):
        jvm = self.jvm_beside_an_earlier_log(3600)
        self.await_watch(self.watch(), jvm)
        return jvm

    def test_a_log_that_the_clock_passes_again_is_no_crash(self):
        step = 8
        jvm = self.watch_until_a_step_back(step, lambda: self.jvm_beside_an_earlier_log(step - 1))
        time.sleep(step)
        self.end(jvm, "exit")
        self.expect_no_more()

    def test_a_log_from_before_the_step_is_no_crash(self):
        self.end(self.jvm_found_beside_a_log_from_the_future(), "exit")
        self.expect_no_more()

    def test_a_log_from_before_the_step_hides_no_crash(self):
        self.end(self.jvm_found_beside_a_log_from_the_future(), "crash")
        self.expect("crash")


class Refusals(CrashCase):
    def setUp(self):
        super().setUp()
        self.log = self.folder / "logs/app/hs_err.log"
        self.log.parent.mkdir(parents=True)
        os.chown(self.log.parent, 65534, 65534)
        self.daemon = self.watch()
        self.target = self.watched_jvm(self.daemon, NOBODY, java_flags=[f"-XX:ErrorFile={self.log}"])

    def set_acl(self, entry):
        run("setfacl", "-m", entry, self.folder / "logs", check=True)

    def exit_beside_a_log(self, owner=65534):
        self.log.write_text("nothing like a crash log")
        os.chown(self.log, owner, owner)
        self.end(self.target, "exit")

    def test_an_acl_that_adds_a_reader_hides_nothing(self):
        self.set_acl("u:daemon:rx")
        self.end(self.target, "crash")
        self.assertEqual(report_in(self.expect("crash"))["findings"][0]["log_file"], str(self.log))

    def test_an_acl_may_be_the_only_way_in(self):
        (self.folder / "logs").chmod(0o700)
        self.set_acl("u:nobody:x")
        self.end(self.target, "crash")
        self.assertEqual(report_in(self.expect("crash"))["findings"][0]["log_file"], str(self.log))

    def test_a_log_that_an_acl_denies_is_mentioned(self):
        self.set_acl("u:nobody:-")
        self.exit_beside_a_log()
        self.await_log(self.daemon, f"crashed: {self.log} was not read: the JVM's user may not read it")

    def test_another_users_log_is_mentioned(self):
        self.exit_beside_a_log(owner=0)
        self.await_log(self.daemon, f"crashed: {self.log} was not read: it belongs to user 0")

    def test_a_log_that_makes_no_sense_is_mentioned(self):
        self.exit_beside_a_log()
        self.await_log(self.daemon, f"crashed: {self.log} is not understood")

    def test_a_normal_exit_is_silent_though_the_folder_is_closed(self):
        self.set_acl("u:nobody:-")
        self.end(self.target, "exit")
        time.sleep(3 * THRESHOLD)
        self.assertEqual([line for line in self.daemon.stderr().splitlines() if "watching" not in line], [])


class BlindSpots(CrashCase):
    def test_options_that_may_not_be_read_are_mentioned(self):
        options = self.folder / "options"
        options.write_text("-Xint")
        self.jvm(prefix=NOBODY, java_flags=[f"-XX:VMOptionsFile={options}"])
        options.chmod(0o600)
        self.await_log(self.watch(), f"may be missed: its user may not read the options in {options}")

    def test_a_lack_of_descriptors_is_mentioned(self):
        for _ in range(3):
            self.jvm()
        daemon = self.watch(prefix=["prlimit", "--nofile=32:32"])
        self.await_log(daemon, "may be missed: cannot open its root: Too many open files")


class Loops(CrashCase):
    def counts(self):
        return [int(entry.get("JHANG_COUNT", 1)) for entry in self.box.entries()]

    def test_repeats_are_folded_and_told_at_a_stop(self):
        self.configure(f"RateLimitBurst=2\nExec=/bin/sh -c 'cat >>{self.folder}/reports'")
        daemon = self.watch(env=DEBUG_LOG)
        last = self.crash(daemon, 5)
        self.await_log(daemon, "is folded", count=3)
        self.expect_no_more("crash", "crash")
        self.assertIn("keeps crashing", daemon.stderr())
        self.assertEqual(len((self.folder / "reports").read_text().splitlines()), 2)
        self.stop_cleanly(daemon)

        entry = self.expect("crash", "crash", "crash")
        self.assertEqual(self.counts(), [1, 1, 3])
        self.assertEqual((entry["JHANG_PID"], report_in(entry)["findings"][0]["count"]), (str(last), 3))
        self.assertIn("the last of 3 crashes", entry["MESSAGE"])
        self.assertIn("the last of 3 crashes", jhang("info", sandbox=self.box).stdout)
        self.assertIn(" 3 times: SIGSEGV", jhang("list", sandbox=self.box).stdout)
        self.assertEqual(json.loads(jhang("list", "-1", "--format=json", sandbox=self.box).stdout)["count"], 3)
        self.assertEqual(json.loads(jhang("list", "--group", "--format=json", sandbox=self.box).stdout)["count"], 5)

    def test_the_last_one_outlives_a_stop_that_leaves_no_time_to_count(self):
        self.configure("RateLimitBurst=1")
        daemon = self.watch(env=DEBUG_LOG)
        last = self.crash(daemon, 3)
        self.await_log(daemon, "is folded", count=2)
        self.expect("crash")
        self.stop_at_once(daemon)
        daemon.popen.wait(60)
        self.assertIn("stands for 2 crashes", daemon.stderr())
        self.watch()
        self.assertEqual(self.expect("crash", "crash")["JHANG_PID"], str(last))

    def test_the_folded_ones_are_told_when_the_interval_ends(self):
        self.configure("RateLimitBurst=1\nRateLimitInterval=12s")
        daemon, crashes = self.watch(), 0
        while "keeps crashing" not in daemon.stderr():  # on a slow machine, an interval may see only one
            self.assertLess(crashes, 20)
            self.crash(daemon)
            crashes += 1
        wait_until(lambda: sum(self.counts()) == crashes, "every crash to be counted", interval=0.5)

    def test_another_users_crash_is_no_repeat(self):
        self.configure("RateLimitBurst=1")
        daemon = self.watch()
        self.crash(daemon)
        self.crash(daemon, prefix=NOBODY)
        self.expect("crash", "crash")

    def test_nor_is_that_of_a_jvm_that_ran_beside_the_first(self):
        self.configure("RateLimitBurst=1")
        daemon = self.watch()
        first, second = self.watched_jvm(daemon), self.watched_jvm(daemon)
        self.end(first, "crash")
        self.expect("crash")
        self.end(second, "crash")
        self.expect("crash", "crash")

    def test_a_burst_of_0_folds_nothing(self):
        self.configure("RateLimitBurst=0")
        self.crash(self.watch(), 3)
        self.expect("crash", "crash", "crash")
