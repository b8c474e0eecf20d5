"""The daemon, with real JVMs and a real journald."""

import contextlib
import fcntl
import json
import os
import re
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support import JHANG, PROGRAMS, Scenario, background, compile_native, default_jdk, dump, harm, jhang, run
from support.process import descendants, wait_until
from support.starve import STARVABLE, starved
from watching import NOBODY, THRESHOLD, WatchCase, report_in

EMBEDDER = r"""
#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	getchar();
	jint (*create)(JavaVM **, JNIEnv **, void *) = dlsym(dlopen(argv[1], RTLD_NOW), "JNI_CreateJavaVM");
	JavaVM *vm;
	JNIEnv *env;
	create(&vm, &env, &(JavaVMInitArgs){JNI_VERSION_1_8});
	return getchar();
}
"""


class Hangs(WatchCase):
    def test_a_jvm_that_starts_later_is_found(self):
        self.watch()
        with Scenario("native-mutex-abba").start(sandbox=self.box, prefix=NOBODY) as jvm:
            entry = self.expect("deadlock")
            self.assertEqual((entry["OBJECT_PID"], entry["JHANG_MAIN_CLASS"]), (str(jvm.inner_pid), "Main"))
            self.assertIn("take_both", entry["MESSAGE"])
            self.expect_no_more("deadlock")
            self.assertEqual(harm(jvm), [])
        self.assertIn("the process is gone", self.expect("deadlock", "recovered")["MESSAGE"])

    def test_an_embedded_jvm_is_found_after_exec(self):
        jdk, host = default_jdk(), self.folder / "host"
        run("gcc", "-xc", "-", f"-I{jdk.include}", f"-I{jdk.include}/linux", "-o", host, input=EMBEDDER, check=True)
        daemon = self.watch()
        script = "import os, sys, threading, time\n" \
            "for _ in range(5): threading.Thread(target=time.sleep, args=[999]).start()\n" \
            "time.sleep(1); os.execv(sys.argv[1], sys.argv[1:])"
        library = next(Path(jdk.home).rglob("server/libjvm.so"))
        with background("python3", "-c", script, host, library, sandbox=self.box) as process:
            time.sleep(2)
            self.assertNotIn("watching", daemon.stderr())
            process.tell()
            self.await_log(daemon, f"watching {process.inner_pid} (host")

    def test_one_entry_for_a_hang_and_one_for_its_end(self):
        self.watch()
        jvm = self.jvm("stall")
        report = self.expect("stall")
        jvm.tell("queue")
        self.expect_no_more("stall")
        jvm.tell("release")
        recovery = self.expect("stall", "recovered")
        for field in ("JHANG_ID", "JHANG_FINGERPRINT", "JHANG_PID"):
            self.assertEqual(recovery[field], report[field])
        jvm.tell("stall")
        self.expect("stall", "recovered", "stall")

    def test_a_second_hang_is_not_hidden_behind_a_graver_one(self):
        self.watch()
        jvm = self.jvm("deadlock")
        first = self.expect("deadlock")
        jvm.tell("stall")
        second = self.expect("deadlock", "stall")
        report = report_in(second)
        self.assertEqual([finding["kind"] for finding in report["findings"]], ["stall"])
        self.assertIn(first["JHANG_ID"][:12], " ".join(report["capture"]["warnings"]))
        jvm.tell("release")
        self.expect("deadlock", "stall", "recovered", "recovered")
        self.assertCountEqual([entry["JHANG_ID"] for entry in self.box.entries()[2:]], [first["JHANG_ID"], report["id"]])

    def test_a_restart_repeats_nothing_and_misses_no_end(self):
        lasting, recovering, dying = (self.jvm("deadlock") for _ in range(3))
        daemon = self.watch()
        self.expect(*["deadlock"] * 3)
        self.stop_cleanly(daemon)
        recovering.tell("release")
        dying.stop(signal.SIGKILL)
        self.watch()
        self.expect(*["deadlock"] * 3, *["recovered"] * 2)
        self.expect_no_more(*["deadlock"] * 3, *["recovered"] * 2)
        lasting.tell("release")
        self.expect(*["deadlock"] * 3, *["recovered"] * 3)

    def test_a_hang_that_comes_and_goes_is_held_back(self):
        self.configure("RateLimitBurst=1")
        daemon, jvm = self.watch(), self.jvm("stall")
        self.expect("stall")
        jvm.tell("release")
        self.expect("stall", "recovered")
        jvm.tell("stall")
        self.await_log(daemon, "keeps hanging")
        jvm.tell("deadlock")
        self.expect("stall", "recovered", "deadlock")
        pid = jvm.inner_pid
        jvm.stop(signal.SIGKILL)
        self.await_log(daemon, f"1 hang of {pid} (Main) ended without a report")

    def test_a_stopped_jvm_is_not_judged(self):
        jvm = self.jvm("stall")
        jvm.pause()
        self.await_log(self.watch(), "stopped by a signal")
        self.expect_no_more()
        jvm.resume()
        self.expect("stall")

    def test_a_debugged_jvm_is_not_judged(self):
        jvm = self.jvm("stall")
        gdb = ["gdb", "-nx", "-q", "-readnever", "-iex", "set auto-solib-add off", "-p", jvm.inner_pid]
        with background(*gdb, sandbox=self.box) as debugger:
            debugger.wait_for("(gdb)")
            self.await_log(self.watch(), "traced by a debugger")
            self.expect_no_more()
        self.expect("stall")

    def test_nor_is_one_that_a_java_debugger_holds(self):
        jvm = self.jvm("stall", java_flags=["-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"])
        port = re.search(r"at address: (\d+)", jvm.stdout())[1]
        with background(default_jdk().tool("jdb"), "-attach", f"127.0.0.1:{port}") as debugger:
            debugger.wait_for("> ")
            debugger.tell("suspend")
            debugger.wait_for("All threads suspended")
            self.await_log(self.watch(), "attached to a Java debugger")
            self.expect_no_more()
        self.expect("stall")

    def test_the_heir_to_a_pid_inherits_no_hang(self):
        self.configure("Action=kill")
        daemon, jvm = self.watch(), self.jvm("stall")
        self.expect("stall")
        pid = jvm.inner_pid
        daemon.pause()
        jvm.stop(signal.SIGKILL)
        take_pid = ["sh", "-c", f'echo {pid - 1} >/proc/sys/kernel/ns_last_pid && "$@"; exit', "sh"]
        heir = self.jvm(prefix=["unshare", "--mount", "--mount-proc", *take_pid])
        self.assertEqual(heir.inner_pid, pid)
        daemon.resume()
        self.await_log(daemon, f"watching {pid} ", count=2)
        self.expect_no_more("stall", "recovered")
        self.assertTrue(heir.running())
        heir.tell("stall")
        self.expect("stall", "recovered", "stall")


class Healthy(WatchCase):
    busy = True

    def test_a_running_thread_is_never_stopped(self):
        """Its count of sleeps would not tell: the kernel also puts a thread to sleep to move its pages."""
        jvm, log = self.jvm("compute", "future"), self.folder / "traced"
        recorder = compile_native(PROGRAMS / "record-ptrace.c", "record-ptrace.so", ["-shared"])
        env = {"LD_PRELOAD": str(recorder), "PTRACE_LOG": str(log)}
        self.await_watch(self.watch(env=env), jvm)
        self.expect_no_more()
        self.assertFalse(log.exists())
        wait_until(lambda: jhang("--ptrace", jvm.pid, env=env) and log.exists(), "the recorder to see a real stop")


class Adversity(WatchCase):
    def test_a_low_descriptor_limit(self):
        self.watch(prefix=["prlimit", "--nofile=40:40"])
        for _ in range(3):
            self.jvm("crowd", "deadlock")
        self.expect(*["deadlock"] * 3)

    def test_a_stuck_inspector_delays_no_other_report(self):
        self.configure("Threshold=2s")
        daemon = self.watch()
        self.await_watch(daemon, self.jvm("stall"))

        def find_inspector():
            for child in descendants(daemon.pid)[1:]:
                with contextlib.suppress(OSError):
                    if any("jhang-report" in os.readlink(fd) for fd in Path(f"/proc/{child}/fd").iterdir()):
                        return child

        inspector = wait_until(find_inspector, "an inspector", interval=0.01)
        os.kill(inspector, signal.SIGSTOP)
        self.jvm("deadlock")
        self.expect("deadlock")
        os.kill(inspector, signal.SIGKILL)
        self.expect("deadlock", "stall")

    def test_a_jvm_that_becomes_another_program_is_let_go(self):
        self.watch()
        jvm = self.jvm("deadlock")
        self.expect("deadlock")
        jvm.tell("exec")
        self.expect("deadlock", "recovered")
        self.expect_no_more("deadlock", "recovered")
        self.assertTrue(jvm.running())

    def test_a_huge_report_holds_nothing_up(self):
        self.configure(f"Exec=/bin/sh -c 'wc -c >{self.folder}/size'")
        self.watch()
        jvm = self.jvm("deep", "deadlock")
        report = report_in(self.expect("deadlock"))
        self.assertEqual(sum("fit the journal" in text for text in report["capture"]["warnings"]), 1)
        jvm.tell("release")
        self.expect("deadlock", "recovered")
        self.assertLess(int((self.folder / "size").read_text()), 17 << 20)

    def test_a_full_log_stops_no_watching(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
        self.watch(stderr=writer)
        os.close(writer)
        self.jvm("deadlock")
        self.expect("deadlock")

    def test_lines_stay_whole_when_stdout_stalls(self):
        daemon = self.watch("--output=stdout", "--format=json", stdout=subprocess.PIPE)
        self.addCleanup(daemon.popen.stdout.close)
        jvm = self.jvm("crowd", "deadlock")
        self.await_log(daemon, "will be tried again")
        jvm.tell("release")
        report, recovery = (json.loads(daemon.popen.stdout.readline()) for _ in range(2))
        self.assertEqual(report["findings"][0]["kind"], "deadlock")
        self.assertEqual((recovery["id"], recovery["process"]["pid"]), (report["id"], jvm.inner_pid))
        self.assertEqual(recovery["recovered"]["fingerprint"], report["findings"][0]["fingerprint"])

    def test_without_a_journald_reports_go_to_stderr(self):
        run("mv", "/run/systemd/journal/socket", "/run/systemd/journal/hidden", sandbox=self.box, check=True)
        daemon = self.watch()
        self.jvm("deadlock")
        self.await_log(daemon, "DEADLOCK in")
        self.assertIn("no journald is listening", daemon.stderr())


class Settings(WatchCase):
    def reload(self, daemon, text, answer="reloaded"):
        count = daemon.stderr().count(answer)
        self.configure(text)
        daemon.send_signal(signal.SIGHUP)
        self.await_log(daemon, answer, count + 1)

    def test_the_rule_in_a_report_silences_it(self):
        daemon, jvm = self.watch(), self.jvm("stall")
        rule = report_in(self.expect("stall"))["findings"][0]["ignore_rule"]
        jvm.tell("release")
        self.expect("stall", "recovered")
        self.reload(daemon, rule)
        self.reload(daemon, "Threshold=soon", "keeping the old settings")
        self.assertIn("jhang.conf:4: Threshold=", daemon.stderr())
        jvm.tell("stall")
        self.expect_no_more("stall", "recovered")
        self.reload(daemon, "")
        self.expect("stall", "recovered", "stall")

    def test_a_drop_in_opts_a_wait_in(self):
        daemon = self.watch()
        self.await_watch(daemon, self.jvm("future"))
        self.expect_no_more()
        (self.folder / "jhang.conf.d").mkdir()
        (self.folder / "jhang.conf.d/future.conf").write_text("WatchFrame=java.util.concurrent.FutureTask.get")
        self.reload(daemon, "")
        self.assertIn("asker", self.expect("stall")["JHANG_SUMMARY"])

    def test_a_rule_opts_a_native_pool_in(self):
        self.configure("WatchThread=pool-worker")
        with Scenario("healthy-idle").start(sandbox=self.box):
            self.watch()
            self.assertIn("pool-worker", self.expect("stall")["JHANG_SUMMARY"])
            self.expect_no_more("stall")

    def test_sections_choose_jvms(self):
        self.configure("Enabled=no\n[JVM]\nUser=nobody\nMainClass=Ma*\nEnabled=yes")
        self.jvm("deadlock")
        self.jvm("stall", prefix=NOBODY)
        self.watch()
        self.expect("stall")
        self.expect_no_more("stall")


class Actions(WatchCase):
    def hook(self, body):
        (self.folder / "hook").write_text(f"#!/bin/sh\ncd {self.folder}\n{body}\n")
        (self.folder / "hook").chmod(0o755)
        return self.folder / "hook"

    def test_the_program_gets_the_stored_report_and_then_the_jvm_is_aborted(self):
        hook = self.hook('cat >report; echo "$1|$2|$JHANG_KIND" >words; kill -0 "$JHANG_PID" && touch alive\n'
                         "cat /proc/self/oom_score_adj >oom")
        self.configure(f"Exec={hook} 'a b' $HOME;id\nAction=abort")
        self.watch()
        jvm = self.jvm("deadlock", prefix=["prlimit", "--core=0"])
        self.assertEqual(jvm.popen.wait(60), -signal.SIGABRT)
        entry = self.expect("deadlock", "recovered")
        self.assertEqual(json.loads((self.folder / "report").read_text())["id"], entry["JHANG_ID"])
        self.assertEqual((self.folder / "words").read_text(), "a b|$HOME;id|deadlock\n")
        self.assertTrue((self.folder / "alive").exists())
        self.assertEqual((self.folder / "oom").read_text(), "1000\n")

    def test_a_stuck_program_is_ended_and_holds_nothing_up(self):
        hook = self.hook("trap '' TERM; sleep 600 & wait")
        self.configure(f"[JVM]\nUser=root\nExec={hook}\nExecTimeout=10min\n[JVM]\nUser=nobody\nExec={hook}\nExecTimeout=1s")
        daemon = self.watch()
        self.jvm("deadlock")
        self.expect("deadlock")
        self.jvm("stall", prefix=NOBODY)
        self.expect("deadlock", "stall")
        self.await_log(daemon, "ran out of time")
        sleepers = lambda: run("pgrep", "-c", "sleep", sandbox=self.box).stdout.strip()
        wait_until(lambda: sleepers() == "1", "the program's child to end")
        self.stop_cleanly(daemon)
        wait_until(lambda: sleepers() == "0", "the other to end with the daemon")

    def test_a_jvm_that_the_program_cures_is_spared(self):
        jvm = self.jvm("stall")
        hook = self.hook('cd "/proc/$JHANG_PID/fd"; echo release >0; until grep -q RELEASED 1; do sleep 0.1; done')
        self.configure(f"Exec={hook}\nAction=kill\nActOnStalls=yes")
        self.watch()
        self.assertIn("moved on", self.expect("stall", "recovered")["MESSAGE"])
        self.assertTrue(jvm.running())

    def test_a_stall_is_killed_only_if_asked_for(self):
        self.configure("Action=kill\n[JVM]\nUser=nobody\nActOnStalls=yes")
        spared, killed = self.jvm("native-stall"), self.jvm("native-stall", prefix=NOBODY)
        self.watch()
        self.assertEqual(killed.popen.wait(60), -signal.SIGKILL)
        wait_until(lambda: len(self.kinds()) == 3, "both reports and one end")
        time.sleep(2 * THRESHOLD)
        self.assertTrue(spared.running())

    def test_a_working_stall_is_never_killed(self):
        self.configure("Action=kill\nActOnStalls=yes")
        with Scenario("java-slow-owner").start(sandbox=self.box) as jvm:
            self.watch()
            self.assertEqual(report_in(self.expect("stall"))["findings"][0]["progress"], "working")
            self.expect_no_more("stall")
            self.assertTrue(jvm.running())

    def test_a_starved_stall_is_killed_only_once_its_owner_has_a_cpu(self):
        self.configure("Action=kill\nActOnStalls=yes")
        with Scenario("native-spinning-owner").start(sandbox=self.box, prefix=STARVABLE) as jvm:
            with starved(jvm.pid):
                self.watch()
                self.expect("stall")
                # One long turn on a CPU is 5% of the daemon's short window, so its entry may say "spinning".
                report = dump(jvm.pid, f"--window={3 * THRESHOLD}s")
                self.assertEqual([finding["progress"] for finding in report["findings"]], ["starved"])
                self.expect("stall")
                self.assertTrue(jvm.running())
            self.assertEqual(jvm.popen.wait(60), -signal.SIGKILL)

    def test_a_jvm_that_outlives_sigabrt_is_killed(self):
        self.configure("Action=abort\nAbortTimeout=1s")
        daemon = self.watch()
        jvm = self.jvm("deadlock", prefix=["env", "--ignore-signal=ABRT"])
        self.assertEqual(jvm.popen.wait(60), -signal.SIGKILL)
        self.await_log(daemon, "outlived SIGABRT")

    def test_a_dry_run_only_says_so(self):
        self.configure(f"Exec={self.hook('touch ran')}\nAction=kill")
        daemon, jvm = self.watch("--dry-run"), self.jvm("deadlock")
        self.await_log(daemon, "dry run: would send SIGKILL")
        self.assertIn("dry run: would run", daemon.stderr())
        self.expect_no_more("deadlock")
        self.assertTrue(jvm.running())
        self.assertFalse((self.folder / "ran").exists())


class Crashes(WatchCase):
    def watched_jvm(self, prefix=(), **options):
        daemon = self.watch()
        jvm = self.jvm(prefix=["prlimit", "--core=0", *prefix], **options)
        self.await_log(daemon, "watching")
        return jvm

    def test_a_crash_is_explained(self):
        jvm = self.watched_jvm(NOBODY)
        pid = jvm.inner_pid
        jvm.tell("crash")
        report = report_in(self.expect("crash"))
        finding = report["findings"][0]
        self.assertEqual((finding["signal"], finding["frame"]["function"]), ("SIGSEGV", "Java_Main_crash"))
        self.assertEqual(finding["log_file"], f"{jvm.folder}/hs_err_pid{pid}.log")
        self.assertEqual((report["process"]["pid"], report["process"]["main_class"]), (pid, "Main"))

    def test_many_that_die_at_once_are_all_explained(self):
        daemon = self.watch()
        jvms = [self.jvm(prefix=["prlimit", "--core=0"]) for _ in range(10)]
        self.await_log(daemon, "watching", count=len(jvms))
        daemon.pause()
        for jvm in jvms:
            jvm.tell("crash")
            jvm.popen.wait(60)
        daemon.resume()
        self.expect(*["crash"] * len(jvms))

    def test_a_jvm_that_takes_a_while_to_die(self):
        self.configure("Interval=10ms")
        self.watched_jvm(java_flags=["-Xms256m", "-XX:+AlwaysPreTouch"]).tell("crash")
        self.assertEqual(self.expect("crash")["JHANG_MAIN_CLASS"], "Main")

    def test_the_log_is_found_in_a_container_that_is_gone(self):
        container = ["unshare", "--pid", "--fork", "--mount-proc", "sh", "-c", 'mount -t tmpfs none /mnt && "$@"', "sh"]
        jvm = self.watched_jvm(container, env={"JAVA_TOOL_OPTIONS": '-Da=b "-XX:ErrorFile=/mnt/my log.%p"'})
        jvm.tell("crash")
        self.assertRegex(report_in(self.expect("crash"))["findings"][0]["log_file"], r"^/mnt/my log\.\d$")

    def test_an_exit_or_a_kill_is_no_crash(self):
        jvm = self.watched_jvm()
        stale = jvm.folder / f"hs_err_pid{jvm.inner_pid}.log"
        stale.write_text(crash_log(jvm.inner_pid))
        os.utime(stale, (1e9, 1e9))
        other = self.jvm(java_flags=[f"-XX:ErrorFile={self.folder}/shared.log"])
        (self.folder / "shared.log").write_text(crash_log(other.inner_pid + 1))
        time.sleep(1)
        jvm.stop(signal.SIGKILL)
        other.tell("exit")
        self.expect_no_more()

    def test_a_file_that_the_user_cannot_read_stays_unread(self):
        secret = self.folder / "private/log"
        secret.parent.mkdir(mode=0o700)
        (self.folder / "link").symlink_to(secret)
        daemon = self.watch()

        def end_beside_a_log():
            jvm = self.jvm(prefix=NOBODY, java_flags=[f"-XX:ErrorFile={self.folder}/link"])
            self.await_watch(daemon, jvm)
            secret.write_text(crash_log(jvm.inner_pid))
            os.chown(secret, 65534, 65534)
            jvm.tell("exit")

        end_beside_a_log()
        self.expect_no_more()
        secret.parent.chmod(0o755)
        end_beside_a_log()
        self.expect("crash")


def crash_log(pid):
    return (
        "#\n# A fatal error has been detected by the Java Runtime Environment:\n#\n"
        f"#  SIGSEGV (0xb) at pc=0x00007f0000001000, pid={pid}, tid={pid}\n#\n"
        "# Problematic frame:\n# C  [libsecret.so+0x1000]\n#\n"
    )


class Errors(unittest.TestCase):
    def test_a_pid_that_cannot_be_watched(self):
        result = jhang("watch", "--pid=2147483647", "--config=/dev/null")
        self.assertEqual(result.returncode, 1)
        self.assertIn("2147483647", result.stderr)

    def test_a_missing_configuration(self):
        result = jhang("watch", f"--pid={os.getpid()}", "--config=/no/such.conf")
        self.assertEqual(result.returncode, 1)
        self.assertIn("/no/such.conf: No such file", result.stderr)

    def test_bad_options(self):
        for option in ("--interval=0", "--threshold=soon", "--output=file", "--format=dot", "12"):
            self.assertEqual(jhang("watch", f"--pid={os.getpid()}", option).returncode, 2, option)

    def test_it_runs_on_when_its_process_ends(self):
        with background("sleep", "600") as target:
            with background(JHANG, "watch", f"--pid={target.pid}", "--config=/dev/null", "--output=stdout") as daemon:
                wait_until(lambda: "watching" in daemon.stderr(), "the watch to begin")
                target.stop()
                wait_until(lambda: "has ended" in daemon.stderr(), "the end to be noticed")
                self.assertTrue(daemon.running())
                self.assertEqual((daemon.stop(signal.SIGINT), daemon.stdout()), (0, ""))
