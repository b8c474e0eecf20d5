"""One JVM's trouble, or one hang, hides no other from the daemon."""

import os
import re
import signal
import time

from support import PROGRAMS, background, default_jdk, run, wait_until
from watching import WatchCase, report_in

OLD_DEADLOCKS = 150


def source_with_deadlocks(count):
    """Each is in a method of its own, and so has a fingerprint of its own. The last waits for a line on stdin."""
    methods = "".join(
        f"static void take{i}(Object a, Object b, CyclicBarrier both) {{"
        " synchronized (a) { meet(both); synchronized (b) { b.notify(); } } }\n"
        for i in range(count)
    )
    *early, late = (f'pair("pair-{i}", Many::take{i});\n' for i in range(count))
    return f"""
        import java.lang.management.ManagementFactory;
        import java.util.concurrent.CyclicBarrier;
        public class Many {{
            interface Taker {{ void take(Object a, Object b, CyclicBarrier both); }}
            static void meet(CyclicBarrier both) {{
                try {{ both.await(); }} catch (Exception e) {{ throw new IllegalStateException(e); }}
            }}
            static void pair(String name, Taker taker) {{
                Object a = new Object(), b = new Object();
                CyclicBarrier both = new CyclicBarrier(2);
                new Thread(() -> taker.take(a, b, both), name).start();
                new Thread(() -> taker.take(b, a, both), name).start();
            }}
            static int deadlocked() {{
                long[] threads = ManagementFactory.getThreadMXBean().findMonitorDeadlockedThreads();
                return threads == null ? 0 : threads.length;
            }}
            {methods}
            public static void main(String[] arguments) throws Exception {{
                {"".join(early)}
                while (deadlocked() < {2 * len(early)}) Thread.sleep(20);
                System.out.println("READY");
                System.in.read();
                {late}
            }}
        }}"""


class ManyHangs(WatchCase):
    def findings(self):
        return [finding for entry in self.box.entries() for finding in report_in(entry)["findings"]]

    def test_a_new_deadlock_is_reported_however_many_are_open(self):
        jdk = default_jdk()
        (self.folder / "Many.java").write_text(source_with_deadlocks(OLD_DEADLOCKS + 1))
        run(jdk.tool("javac"), "Many.java", cwd=self.folder, check=True, timeout=180)
        with background(jdk.tool("java"), "-Xint", "Many", cwd=self.folder, sandbox=self.box) as jvm:
            jvm.wait_for("READY")
            self.watch()
            # A waiter that the first pass catches awake comes of age a pass later, and so in a later entry.
            wait_until(lambda: len(self.findings()) >= OLD_DEADLOCKS, "the old deadlocks", interval=0.2)
            names = [re.sub(r'.*("pair-\d+").*', r"\1", finding["summary"]) for finding in self.findings()]
            self.assertCountEqual(names, [f'"pair-{i}"' for i in range(OLD_DEADLOCKS)])
            old_entries = ["deadlock"] * len(self.kinds())
            jvm.tell()
            report = report_in(self.expect(*old_entries, "deadlock"))
            (finding,) = report["findings"]
            self.assertIn(f'"pair-{OLD_DEADLOCKS}"', finding["summary"])
            earlier = [text for text in report["capture"]["warnings"] if "earlier hang" in text]
            self.assertEqual(earlier[3:], [f"{OLD_DEADLOCKS} earlier hangs go on in all"])
            self.expect_no_more(*old_entries, "deadlock")

    def test_a_live_crash_waits_for_the_threshold_though_the_jvm_is_inspected_sooner(self):
        self.configure("Threshold=5s")
        daemon, jvm = self.watch(), self.jvm("deadlock")
        self.expect("deadlock")
        jvm.tell("stuck-crash")
        daemon.send_signal(signal.SIGHUP)  # which has every JVM inspected again
        (finding,) = report_in(self.expect("deadlock", "crash"))["findings"]
        self.assertGreaterEqual(finding["duration_us"], 5_000_000)


class DeadFileSystems(WatchCase):
    def mount(self, folder):
        """Returns the server, which hangs once it is stopped."""
        if not os.path.exists("/dev/fuse"):
            self.skipTest("needs /dev/fuse")
        folder.mkdir(exist_ok=True)
        server = self.stack.enter_context(background(PROGRAMS / "empty-file-system", folder, sandbox=self.box))
        server.wait_for("READY")
        return server

    def watch_until_exit(self, jvm):
        """Returns the daemon once it has seen the exit, which it logs only for a pid that it was given."""
        daemon = self.watch(f"--pid={jvm.inner_pid}")
        self.await_watch(daemon, jvm)
        jvm.tell("exit")
        self.await_log(daemon, "has ended")
        return daemon

    def test_a_jvm_whose_root_hangs_does_not_hang_the_daemon(self):
        jailed = self.jvm()
        server = self.mount(jailed.folder / "jail")
        jailed.tell("jail")
        jailed.wait_for("JAILED")
        server.pause()
        self.await_watch(self.watch(), jailed)
        self.jvm("deadlock")
        self.expect("deadlock")

    def test_a_log_from_the_future_is_no_crash_where_earlier_logs_could_not_be_looked_for(self):
        jvm = self.jvm(java_flags=[f"-XX:ErrorFile={self.folder}/logs/hs_err.log"])
        log = jvm.folder / f"hs_err_pid{jvm.inner_pid}.log"
        log.touch()
        os.utime(log, (time.time() + 3600,) * 2)
        server = self.mount(self.folder / "logs")
        server.pause()
        daemon = self.watch_until_exit(jvm)
        server.resume()
        self.await_log(daemon, f"{log} was not read: it is dated ahead of the clock")
        self.expect()

    def test_a_search_for_a_log_that_a_stop_cuts_short_is_mentioned(self):
        jvm = self.jvm(java_flags=[f"-XX:ErrorFile={self.folder}/logs/hs_err.log"])
        self.mount(self.folder / "logs").pause()
        daemon = self.watch_until_exit(jvm)
        self.stop_cleanly(daemon)
        self.assertRegex(daemon.stderr(), "cannot tell whether .* crashed: the daemon is stopping")

    def test_jvms_whose_probes_hang_keep_no_other_from_being_found(self):
        options = self.folder / "share/options"
        options.parent.mkdir()
        options.write_text("-Xint")
        for _ in range(8):  # twice as many as are probed at once
            self.jvm(java_flags=[f"-XX:VMOptionsFile={options}"])
        self.mount(options.parent).pause()
        self.jvm("deadlock")
        daemon = self.watch()
        self.expect("deadlock")
        self.assertEqual(daemon.stderr().count("watching"), 1)
