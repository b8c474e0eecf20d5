"""Where a JVM's tables lack an entry, the report names it and what is lost, gives the rest, and makes nothing up."""

import re
import unittest

from support import (
    PROGRAMS, ROOT, Scenario, default_jdk, dump, jdks, jhang, needs_root, report_faults, rounds, scratch_folder,
)
from support.vm_tables import VmTables

MEDLEY = Scenario(PROGRAMS / "medley")
CYCLES = {"monitor", "lock", "join", "class"}
# An entry that every JDK has, some words for what is lost without it, and the cycles that go unseen.
LOSSES = [
    ("OSThread::_thread_id", "only native locks were checked", CYCLES),
    ("ObjectMonitor::_owner", "owners of Java monitors", {"monitor"}),
    ("JavaThread::_threadObj", "java.util.concurrent", {"lock", "join", "class"}),
    ("InstanceKlass::_init_thread", "class initialisers", {"class"}),
    ("nmethod::_scopes_pcs_offset", "compiled frame", set()),
    ("Method::_constMethod", "Java frames are missing", {"join"}),
    ("CollectedHeap::_total_collections", "pools", set()),
    ("HeapBlock", "Java frames are missing", {"join"}),
]
# One entry for each loss that bears on a verdict, and JVMs in which something only looks like a hang.
ENTRIES = [
    "JavaThread::_thread_state", "JavaThread::_threadObj", "Klass::_super", "Method::_constMethod", "PcDesc",
    "Location::oop", "Klass::_java_mirror", "JavaThread::_current_pending_monitor", "ObjectMonitor::_object",
    "JavaThread::_current_waiting_monitor", "ObjectMonitor::_owner", "JavaThread::_lock_stack", "JavaThread::_vthread",
    "JavaThread::_monitor_owner_id", "Symbol::_vm_symbols[0]", "CollectedHeap::_total_collections", "PerfMemory::_top",
]
LOOKALIKES = [
    "healthy-idle", "healthy-contended", "healthy-executors", "healthy-event-loops", "healthy-gc-busy",
    "healthy-hot-loops", "healthy-shared-reader", "healthy-timed-backoff", "healthy-virtual-contention",
    "healthy-virtual-turns", "java-lock-timed-cycle", "java-reader-behind-timed-writer", "java-virtual-monitor-owner",
]


def cycles(report, names):
    """What the threads of each finding are called, without their numbers."""
    return {
        "+".join(sorted({names[tid].rsplit("-", 1)[0] for tid in finding["threads"]})) for finding in report["findings"]
    }


def what_was_read(report):
    threads = {
        thread["tid"]: [thread.get(key) for key in ("name", "wait", "frames", "pool", "holds")]
        for thread in report["threads"]
        if thread.get("role") == "java"
    }
    return threads, [report["process"].get(key) for key in ("jvm_version", "main_class", "heap_used", "heap_max")]


def entries_in_sources(tables):
    text = "".join(path.read_text() for path in ROOT.glob("src/**/hotspot/*.[ch]"))
    return sorted(set(re.split(r'["|]', text)) & tables.names.keys())


class MissingEntries(unittest.TestCase):
    parallel = True

    def start(self, *arguments, jdk=None, flags=()):
        self.jvm = self.enterContext(MEDLEY.start(jdk, arguments, flags))
        self.tables = self.enterContext(VmTables(self.jvm.pid))
        self.whole = dump(self.jvm.pid, "--window=0")
        self.names = {thread["tid"]: thread["name"] for thread in self.whole["threads"]}
        self.assertEqual(self.whole["capture"]["warnings"], [])
        self.assertEqual(cycles(self.whole, self.names), CYCLES if arguments else set())

    def dump_without(self, *entries):
        with self.tables.without(*entries):
            return dump(self.jvm.pid, "--window=0")

    def test_the_loss_is_named_and_the_other_deadlocks_are_found(self):
        self.start("hung")
        for entry, loss, unseen in LOSSES:
            with self.subTest(entry):
                report = self.dump_without(entry)
                self.assertRegex("\n".join(report["capture"]["warnings"]), f"lack {entry}, so .*{loss}")
                self.assertEqual(cycles(report, self.names), CYCLES - unseen)

    def test_waits_that_can_time_out_are_inconclusive(self):
        self.start()
        for entry, _, _ in LOSSES:
            with self.subTest(entry), self.tables.without(entry):
                result = jhang("dump", "--window=0", self.jvm.pid)
                self.assertEqual((result.returncode, result.stdout.split()[0]), (0, "INCONCLUSIVE"))
                self.assertIn(entry, result.stdout)

    def test_many_entries_make_one_warning_for_each_loss(self):
        self.start("hung")
        report = self.dump_without(*(entry for entry in self.tables.names if entry.startswith("PerfData")))
        [warning] = report["capture"]["warnings"]
        self.assertRegex(warning, r"lack (PerfData\S+,? ){4}and 1 more, so a collector")
        self.assertEqual(cycles(report, self.names), CYCLES)

    def assert_deadlock_and_warning(self, jvm, warning):
        report = dump(jvm.pid, "--window=0")
        self.assertEqual([finding["kind"] for finding in report["findings"]], ["deadlock"])
        self.assertIn(warning, report["capture"]["warnings"][0])

    def test_a_mutex_cycle_is_found_without_java_threads(self):
        with Scenario("native-mutex-abba").start() as jvm, VmTables(jvm.pid) as tables:
            with tables.without("OSThread::_thread_id"):
                self.assert_deadlock_and_warning(jvm, "lack OSThread::_thread_id")
            tables.rename_export("gHotSpotVMStructEntryOffsetOffset")
            self.assert_deadlock_and_warning(jvm, "gHotSpotVMStructEntryOffsetOffset is missing")

    @needs_root
    def test_a_library_that_was_built_with_another_name(self):
        library = next(default_jdk().home.rglob("server/libjvm.so"))
        copy = self.enterContext(scratch_folder()) / library.name
        copy.write_bytes(library.read_bytes().replace(b"_current_pending_monitor\0", b"_current_blocked_monitor\0"))
        swap = ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" "$1" && shift && exec "$@"', copy, library]
        with Scenario("java-lock-abba").start(prefix=swap) as jvm:
            self.assert_deadlock_and_warning(jvm, "_current_pending_monitor, so waits for Java monitors")

    def test_a_newer_release_is_read_and_said_to_be_newer(self):
        scenario, jdk = Scenario("java-lock-abba"), max([default_jdk(), *jdks()], key=lambda jdk: jdk.major)
        if jdk.major < 25:
            self.skipTest("needs JDK 25 or later in $JHANG_JDKS")
        with scenario.start(jdk) as jvm, VmTables(jvm.pid) as tables:
            tables.set_int("Abstract_VM_Version::_vm_major_version", 99)
            report = dump(jvm.pid, "--window=0")
        self.assertEqual(report_faults(scenario, report), [])
        self.assertTrue(report["capture"]["partial"])
        self.assertRegex(report["capture"]["warnings"][0], r"HotSpot 99 is newer than jhang knows \(\d+\)")

    def check_every_entry(self, jdk, flags):
        self.start("hung", jdk=jdk, flags=flags)
        entries = entries_in_sources(self.tables)
        self.assertGreater(len(entries), 100)
        for entry in entries:
            with self.subTest(entry):
                report = self.dump_without(entry)
                self.assertLessEqual(cycles(report, self.names), CYCLES)
                if entry not in " ".join(report["capture"]["warnings"]):
                    self.assertEqual(what_was_read(report), what_was_read(dump(self.jvm.pid, "--window=0")))

    def check_lookalike(self, scenario, jdk):
        allowed = {"stall"} if scenario.expect["finding"] else set()
        with scenario.start(jdk) as jvm, VmTables(jvm.pid) as tables:
            for entry in filter(tables.names.get, ENTRIES):
                with self.subTest(entry), tables.without(entry):
                    findings = dump(jvm.pid)["findings"]
                    self.assertEqual([finding for finding in findings if finding["kind"] not in allowed], [])


def add_test(name, method, *arguments):
    setattr(MissingEntries, f"test_{name.replace('-', '_')}", lambda self: method(self, *arguments))


for each_jdk in rounds([], jdks()):
    for collector in ["G1", "Z"] if each_jdk.major >= 17 else ["Parallel"]:
        add_test(f"every_entry_{collector}_jdk{each_jdk.name}", MissingEntries.check_every_entry, each_jdk,
                 [f"-XX:+Use{collector}GC"])
    for lookalike in map(Scenario, LOOKALIKES):
        if lookalike.runs_on(each_jdk):
            add_test(f"{lookalike.name}_jdk{each_jdk.name}", MissingEntries.check_lookalike, lookalike, each_jdk)
