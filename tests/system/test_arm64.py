"""jhang on AArch64, in an emulated guest: a few tests by default, and in the long form all that can run there."""

import types
import unittest

import test_java_frames as frames
from support import PROGRAMS, Scenario, needs_root, rounds, scenarios
from support.arm64 import GUEST_JDKS, run_in_guest
from support.settings import unit_tests

# Each covers what differs on this CPU: a leaf's caller, compiled and interpreted frames, a signal frame, a holder.
FEW_DUMPS = ["native-rwlock-cycle", "mixed-compiled-frames", "crash-plain-handler", "foreign-futex-cycle"]
FEW_DUMPS += ["vm-jni-critical"]  # its waiter naps, and the guest is slow enough for it to be always ready to run
FEW_WATCHES = ["mixed-monitor-mutex"]
ALL_WATCHES = [*FEW_WATCHES, "native-mutex-abba", "crash-in-library-handler", "java-lock-abba", "healthy-busy"]
CORE = "test_explain.CoresOfHangs.test_from_a_pipe"

CANNOT_RUN = {
    "crash-sigfpe": "a division by zero does not trap on this CPU",
    "crash-sanitizer-report": "it asks a compiler for the sanitizer's library",
    "native-asan": "it asks a compiler for the sanitizer's library",
    "native-mold": "the cross compiler does not find this linker",
    "native-lld": "the cross compiler does not find this linker",
    "vm-stripped-libjvm": "the guest has no find",
    "work-gc-thrash-g1": "with one CPU, G1 on JDK 25 makes only short pauses, which jhang does not take for thrashing",
}


def lacks_a_library(scenario):
    """The guest has only libc, libstdc++ and the JDK."""
    uses_openmp = "-fopenmp" in scenario.expect.get("cflags", [])
    return uses_openmp or scenario.sources(".rs") or {"classpath", "python", "link"} & set(scenario.expect)


def add_tests(case, suite, long):
    major = GUEST_JDKS[suite]
    runnable = [
        scenario for scenario in scenarios()
        if scenario.runs_on(types.SimpleNamespace(major=major))
        and scenario.name not in CANNOT_RUN and not lacks_a_library(scenario)
    ]
    dumps = [scenario.name for scenario in runnable] if long else FEW_DUMPS
    watches = ALL_WATCHES if long else FEW_WATCHES
    case.suite = suite
    case.scenarios = [Scenario(name) for name in {*dumps, *watches}]
    case.system_tests = [CORE]
    for kind, names in ("Dump", dumps), ("Watch", watches):
        case.system_tests += (f"test_scenarios.{kind}.test_{name.replace('-', '_')}_jdk{major}" for name in names)
    if long:
        case.scenarios += map(Scenario, (PROGRAMS / "frames", frames.RUNNING, PROGRAMS / "self-checking"))
        case.system_tests += (f"test_java_frames.SameAsJstack.test_{mode}_jdk{major}" for mode in frames.MODES)
        case.system_tests += (
            f"test_java_frames.Running.test_{mode}_jdk{major}"
            for mode, (lowest, *_) in frames.RUNNING_MODES.items() if major >= lowest
        )
        case.system_tests += (f"test_no_harm.SelfChecking{way}.test_two_at_once" for way in ("", "WithPtrace"))
    case.units = [
        source.stem for source in unit_tests("aarch64") if source.parent.name == "aarch64" or source.stem == "test-tracer"
    ]

    def make_test(name):
        def test(self):
            outcome, reason = self.results[name]
            if outcome == "skip":
                self.skipTest(reason)
            self.assertEqual(outcome, "ok", reason)

        return test

    for name in [*case.system_tests, *case.units]:
        setattr(case, "test_" + name.replace("test_", "").replace("test-", "unit_").replace(".", "_"), make_test(name))


class Guest:
    time_limit = None

    @classmethod
    def setUpClass(cls):
        cls.results = run_in_guest(cls.suite, cls.system_tests, cls.scenarios, cls.units)


@needs_root
class Debian13(Guest, unittest.TestCase):
    pass


add_tests(Debian13, "trixie", long=rounds(False, True))

if rounds(False, True):

    @needs_root
    class Debian12(Guest, unittest.TestCase):
        pass

    add_tests(Debian12, "bookworm", long=True)
