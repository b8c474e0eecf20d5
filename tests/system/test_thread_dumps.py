"""jhang explain, on dumps of real JVMs: it gives the verdict of a live dump wherever the format has the evidence."""

import json
import re
import unittest

from support import Scenario, default_jdk, dump, jdks, jhang, rounds, thread_named
from support.dumps import (
    dump_to_file, explain, explain_all, java_dumps, jstack, names_of, native_dumps, notes, run_explain, jstack_history,
    tool_output, verdict, warnings,
)

NEWEST = max(jdks(), key=lambda jdk: jdk.major)


class Formats(unittest.TestCase):
    parallel = True

    def check(self, name, jdk, hides):
        """`hides` tells by a format's name whether it lacks the evidence."""
        with Scenario(name).start(jdk) as jvm:
            live = dump(jvm.pid, "--window=0")
            dumps = java_dumps(jvm, jdk)
        self.assertEqual([finding["kind"] for finding in live["findings"]], ["deadlock"])
        for form, text in dumps.items():
            with self.subTest(form):
                report = explain(text)
                self.assertEqual(report["capture"]["source"], "thread_dump")
                if hides(form):
                    self.assertEqual((verdict(report), report["capture"]["partial"]), ([], True))
                    continue
                self.assertEqual(verdict(report), verdict(live))
                # ThreadInfo prints only eight frames, which may all be the JDK's.
                if form != "mxbean":
                    self.assertEqual(report["findings"][0]["fingerprint"], live["findings"][0]["fingerprint"])

    def monitors(self, jdk):
        self.check("java-monitor-abba", jdk, lambda form: "dump_to_file" in form and jdk.major < 25)

    def locks(self, jdk):
        self.check("java-lock-abba", jdk, lambda form: "dump_to_file" in form)

    def notified_waiter(self, jdk):
        self.check("java-notified-waiter", jdk, lambda form: "dump_to_file" in form and jdk.major < 25)

    def test_class_initialisers(self):
        with Scenario("java-class-init-cycle").start() as jvm:
            live, saved = dump(jvm.pid, "--window=0"), explain(jstack(jvm, default_jdk()))
        self.assertEqual(verdict(saved), verdict(live))
        self.assertTrue(thread_named(saved, "uses-codec")["wait"]["inferred"])

    def test_jhsdb(self):
        with Scenario("java-lock-abba").start() as jvm:
            report = explain(tool_output(default_jdk(), "jhsdb", "jstack", "--locks", "--pid", jvm.pid))
        self.assertEqual(verdict(report), [("deadlock", ["publisher", "refresher"], [])])
        self.assertEqual((report["process"]["pid"], warnings(report)), (jvm.pid, ""))

    def test_jhangs_own_jstack_format(self):
        with Scenario("java-monitor-abba").start() as jvm:
            live, text = dump(jvm.pid, "--window=0"), jhang("--format=jstack", "--window=0", jvm.pid).stdout
        self.assertEqual(verdict(explain(text)), verdict(live))

    @unittest.skipIf(NEWEST.major < 25, "needs JDK 25")
    def test_virtual_threads(self):
        with Scenario("work-virtual-monitor-cycle").start(NEWEST) as jvm:
            live, blind = dump(jvm.pid, "--window=0"), explain(jstack(jvm, NEWEST, "-l"))
            for form in "plain", "json":
                report = explain(dump_to_file(jvm, NEWEST, form))
                self.assertEqual(verdict(report), verdict(live))
                self.assertEqual(thread_named(report, "debit")["state"], "unmounted")
        self.assertEqual((verdict(blind), blind["capture"]["partial"]), ([], True))
        self.assertIn("virtual threads", warnings(blind))


for number, each_jdk in enumerate(jdks()):
    checks = [Formats.monitors, Formats.locks, Formats.notified_waiter]
    for each in rounds([checks[0], checks[1 + number % 2]] if len(jdks()) > 1 else checks, checks):
        setattr(Formats, f"test_{each.__name__}_jdk{each_jdk.name}", lambda self, c=each, j=each_jdk: c(self, j))


def history_of(name, jdk=None, count=3):
    with Scenario(name).start(jdk) as jvm:
        return jstack_history(jvm, jdk or default_jdk(), count)


class Histories(unittest.TestCase):
    parallel = True

    def stall(self, jdk):
        """Without CPU times it takes more dumps."""
        count = 3 if jdk.major >= 11 else 6
        dumps = history_of("java-monitor-behind-io", jdk, count)
        stall = [("stall", ["fetcher"], ["user-1", "user-2"])]
        for report in explain(*dumps), explain(*reversed(dumps)), explain("a log line\n".join(dumps)):
            self.assertEqual(verdict(report), stall)
            self.assertGreaterEqual(report["findings"][0]["duration_us"], 2e6)
            self.assertEqual(thread_named(report, "fetcher")["still_dumps"], count)
            self.assertRegex(report["capture"]["history"], r'^Stood still throughout: "\S+", "\S+" and 2 more\. Idle')
        evidence = "did not run" if jdk.major >= 11 else "had the same stack"
        self.assertIn(f"{evidence} in", report["findings"][0]["summary"])
        self.assertEqual(run_explain(*dumps).returncode, 3)

        for single in explain(dumps[0]), explain(dumps[0], dumps[0], dumps[0]):
            self.assertEqual((verdict(single), notes(single, "contended")), ([], [["fetcher", "user-1", "user-2"]]))
            self.assertRegex(warnings(single), "one dump cannot tell .* take three")
        self.assertEqual(run_explain(dumps[0]).returncode, 0)

    def healthy(self, name):
        dumps = history_of(name)
        self.assertEqual([verdict(explain(*some)) for some in (dumps, dumps[:1], dumps[1:2], dumps[2:])], [[]] * 4)
        return explain(*dumps)

    def test_a_lock_that_changes_hands_is_no_stall(self):
        self.assertIn("Moved: ", self.healthy("healthy-taking-turns")["capture"]["history"])

    def test_acceptors_that_queue_for_a_socket_are_idle(self):
        self.assertEqual(self.healthy("healthy-acceptors").get("notes", []), [])

    def test_an_idle_jvm_gets_a_clean_bill(self):
        report = self.healthy("healthy-idle")
        self.assertEqual((report.get("notes", []), report["capture"]["warnings"]), ([], []))
        self.assertRegex(run_explain(json.dumps(report), options=()).stdout, r"^NO HANG in .*threads in 3 dumps over")

    def test_a_cycle_that_can_time_out_is_no_deadlock(self):
        dumps = history_of("java-lock-timed-cycle")
        self.assertEqual(verdict(explain(*dumps)), [("stall", ["patient", "stubborn"], [])])
        single = explain(dumps[0])
        self.assertEqual(verdict(single), [])
        self.assertIn("a timeout ends the wait", single["notes"][0]["summary"])

    def test_a_leaked_lock_needs_its_owner_listed(self):
        with Scenario("java-lock-leaked").start() as jvm:
            listed, plain = explain(jstack(jvm, default_jdk(), "-l")), explain(jstack(jvm, default_jdk()))
        self.assertEqual(notes(listed, "contended"), [["pool-1-thread-1", "waiter"]])
        self.assertIn("an earlier task did not unlock it", listed["notes"][0]["summary"])
        self.assertEqual((notes(plain, "contended"), plain["capture"]["partial"]), ([["waiter"]], True))
        self.assertIn("Thread.print -l", warnings(plain))

    def test_two_jvms_are_two_histories(self):
        dumps = []
        for name in "java-monitor-abba", "healthy-idle":
            with Scenario(name).start() as jvm:
                dumps.append(jstack(jvm, default_jdk()))
        self.assertEqual([len(report["findings"]) for report in explain_all("".join(dumps))], [1, 0])

    def test_a_last_dump_that_is_cut_short_hides_nothing(self):
        with Scenario("java-monitor-abba").start() as jvm:
            first, second = (jstack(jvm, default_jdk()) for _ in range(2))
        report = explain(first + second[: second.index('"Finalizer"')])
        self.assertEqual(verdict(report), verdict(explain(first)))
        self.assertIn("the report is on the one before", warnings(report))


for each_jdk in {min(jdks(), key=lambda jdk: jdk.major), NEWEST}:
    setattr(Histories, f"test_stall_jdk{each_jdk.name}", lambda self, jdk=each_jdk: self.stall(jdk))


class Pools(unittest.TestCase):
    parallel = True

    def check(self, name, cause, pattern):
        with Scenario(name).start() as jvm:
            report = explain(jstack(jvm, default_jdk(), "-l"))
        self.assertEqual((verdict(report), report["capture"]["partial"]), ([], True))
        self.assertRegex("\n".join(note["summary"] for note in report["notes"] if note["cause"] == cause), pattern)
        return report

    def test_starved(self):
        report = self.check("work-pool-starved", "pool-starved", r'each worker in "starter-\*" \(2\) waits for a future')
        self.assertEqual(thread_named(report, "starter-1")["pool"], "starter-*")

    def test_tomcat(self):
        self.check("work-tomcat-saturated", "pool-saturated", r"\(6\) is idle: .* in Backend.call \(io a socket\)")

    def test_jetty(self):
        self.check("work-jetty-saturated", "pool-saturated", r'no worker in "request-\*" .* in Backend.call')

    def test_event_loop(self):
        self.check("work-event-loop-blocked", "pool-saturated", "an event loop is blocked")

    def test_connections(self):
        self.check("work-lent-nested", "resource-exhausted", "wait for Tomcat JDBC to lend")

    def test_queue(self):
        self.check("work-queue-stuck-consumer", "queue-full", r"room in a queue \(.*ArrayBlockingQueue.put\)")


class NativeStacks(unittest.TestCase):
    parallel = True

    def test_joined_with_a_java_dump(self):
        with Scenario("mixed-monitor-mutex").start() as jvm:
            java, natives = jstack(jvm, default_jdk(), "-l"), native_dumps(jvm.pid)
        self.assertIn("eu-stack", warnings(explain(java)))
        for form, native in natives.items():
            with self.subTest(form):
                for report in explain(java, native), explain(native + java):
                    querier = thread_named(report, "querier")
                    functions = " ".join(frame.get("function") or "?" for frame in querier["frames"])
                    self.assertRegex(functions, r"pthread_mutex_lock Java_Main_lockEngine Main\.lockEngine ")
                    self.assertEqual((querier["wait"]["kind"], report["process"]["pid"]), ("mutex", jvm.pid))
                    self.assertEqual((verdict(report), notes(report, "contended")), ([], [["querier", "reporter"]]))
                    self.assertIn("a native lock is wanted", warnings(report))

                alone = explain(native)
                self.assertEqual([note["threads"] for note in alone["notes"]], [[querier["tid"]]])
                self.assertTrue(alone["capture"]["partial"])
        self.assertEqual(thread_named(explain(natives["gdb"]), "querier")["wait"]["object"], "engine_lock")

        elsewhere = re.sub(r"TID (\d+)", lambda tid: f"TID {int(tid[1]) + 100000}", natives["eu-stack"])
        apart = explain_all(java, elsewhere)
        self.assertEqual((len(apart), names_of(apart[0], apart[0]["notes"][0]["threads"])), (2, ["querier", "reporter"]))
        self.assertIn("fit no Java dump", warnings(apart[1]))

    def test_the_jvms_own_waits_are_no_contention(self):
        with Scenario("healthy-idle").start() as jvm:
            java, natives = jstack(jvm, default_jdk(), "-l"), native_dumps(jvm.pid)
        for form, native in natives.items():
            with self.subTest(form):
                self.assertEqual(explain(native).get("notes", []), [])
                joined = explain(java, native)
                self.assertEqual((joined.get("notes", []), joined["capture"]["partial"]), ([], False))
