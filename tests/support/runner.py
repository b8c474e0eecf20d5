"""Runs the unit and system tests, several at once, each batch in a process of its own."""

import argparse
import collections
import concurrent.futures
import fnmatch
import json
import os
import platform
import re
import signal
import subprocess
import sys
import textwrap
import time
import unittest

from .java import default_jdk
from .process import background, scratch_folder
from .scenario import compile_all_classes
from .settings import JHANG, ROOT, rounds, unit_tests
from .tiers import is_slow

CORES = len(os.sched_getaffinity(0))
# The daemon's children lack its threads. LeakSanitizer says so, and reports a leak all the same.
THREAD_LEFT_BY_FORK = re.compile(r"==\d+==Running thread \d+ was not suspended\. False leaks are possible\.\n")
REASON_TAIL = 2000


class Job:
    """Tests that share one process. `names` are as shown, and as filters match them."""

    busy = False
    time_limit = rounds(1200, None)

    def __init__(self, sanitized):
        self.sanitized = sanitized
        self.prefix = "sanitized." if sanitized else ""
        self.build = ROOT / ("build-sanitize" if sanitized else "build")

    def environment(self, scratch):
        env = {"CMOCKA_MESSAGE_OUTPUT": "TAP", "JHANG": JHANG}
        if self.sanitized:
            # Reports go to files, so that one from a child of jhang is noticed too.
            common = f"log_path={scratch}/sanitizer:exitcode=99"
            env |= {"JHANG": str(self.build / "jhang"), "JHANG_JDKS": ""}
            env |= {"ASAN_OPTIONS": common, "UBSAN_OPTIONS": f"{common}:halt_on_error=1:print_stacktrace=1"}
        return env

    def run(self):
        """Returns (name, outcome, reason) for each test, and what they printed."""
        with scratch_folder() as scratch:
            os.chmod(scratch, 0o1777)
            options = {"stdin": subprocess.DEVNULL, "stderr": subprocess.STDOUT, "start_new_session": False}
            with background(*self.command(scratch), cwd=ROOT, env=self.environment(scratch), **options) as child:
                try:
                    status = child.popen.wait(self.time_limit)
                except subprocess.TimeoutExpired:
                    child.stop(signal.SIGINT)
                    status = f"none after {self.time_limit}s"
                output = child.stdout()
            results, output = self.results(scratch, output)
            complaints = "".join(log.read_text(errors="replace") for log in scratch.glob("sanitizer.*"))
            complaints = THREAD_LEFT_BY_FORK.sub("", complaints)
        if complaints or not results or (status and all(outcome != "FAIL" for _, outcome, _ in results)):
            results = [(name, "FAIL", f"exit status {status}\n{complaints}") for name in self.names]
        return results, output


class UnitJob(Job):
    def __init__(self, source, sanitized):
        super().__init__(sanitized)
        self.program = self.build / "tests" / source.stem
        self.names = [f"{self.prefix}unit.{source.stem.removeprefix('test-')}"]

    def command(self, scratch):
        return [self.program]

    def results(self, scratch, output):
        results = []
        for failed, name, skipped in re.findall(r"^(not )?ok \d+ (?:- )?(?=(?:# SKIP )?(\S+))(.*SKIP)?", output, re.M):
            outcome = "skip" if skipped else "FAIL" if failed else "ok"
            results.append((f"{self.names[0]}.{name}", outcome, "cmocka skipped it" if skipped else ""))
        return results, re.sub(r"^(ok |# ok |\d+\.\.|TAP ).*\n", "", output, flags=re.M)


class SystemJob(Job):
    def __init__(self, tests, sanitized):
        super().__init__(sanitized)
        self.ids = [test.id() for test in tests]
        self.names = [self.prefix + shown_name(test) for test in tests]
        self.busy = any(getattr(holder, "busy", False) for test in tests for holder in (test, method_of(test)))
        self.time_limit = getattr(tests[0], "time_limit", self.time_limit)

    def command(self, scratch):
        return [sys.executable, "-m", "support.worker", scratch / "results", *self.ids]

    def results(self, scratch, output):
        try:
            outcomes = json.loads((scratch / "results").read_text())
        except (OSError, ValueError):
            return [], output
        return [(name, *outcomes[test]) for name, test in zip(self.names, self.ids)], output


def method_of(test):
    return getattr(test, test.id().rpartition(".")[2])


def shown_name(test):
    return re.sub(r"\btest_", "", test.id())


def leaves(suite):
    for member in suite:
        yield from leaves(member) if isinstance(member, unittest.TestSuite) else [member]


def system_batches(wanted, spread=False):
    """A class is one batch, unless it says `parallel = True`. Whole classes come first: they take longest."""
    loader = unittest.TestLoader()
    tests = list(leaves(loader.discover(ROOT / "tests/system")))
    if loader.errors:
        sys.exit("\n".join(loader.errors))
    batches = collections.defaultdict(list)
    for test in filter(lambda test: wanted(shown_name(test)), tests):
        if spread and getattr(method_of(test), "spare", False):
            continue
        batches[test.id() if getattr(test, "parallel", False) else type(test)].append(test)
    return sorted(batches.values(), key=lambda batch: getattr(batch[0], "parallel", False))


def plan(args):
    def wanted(name):
        def plain(text):
            return text.lower().replace("-", "_")

        return not args.filters or any(fnmatch.fnmatch(plain(name), f"*{plain(f)}*") for f in args.filters)

    jobs = [SystemJob(batch, False) for batch in system_batches(wanted, args.spread)]
    for sanitized in [False] if args.no_sanitizers else [False, True]:
        units = (UnitJob(source, sanitized) for source in unit_tests(platform.machine()))
        jobs += (job for job in units if wanted(job.names[0]))
    if not args.no_sanitizers:
        on_default_jdk = re.compile(rf"scenarios\.(Dump\.|Watch\.(native_mutex|mixed|healthy)).*_jdk{default_jdk().major}$")
        batches = system_batches(lambda name: on_default_jdk.match(name) and wanted(f"sanitized.{name}"))
        again = [SystemJob(batch, True) for batch in batches]
        jobs += (job for job in again if not (args.spread and job.busy and ".Watch." in job.names[0]))
    return jobs


def missing_option(job, args):
    if args.guest:
        return None
    if job.names[0].startswith(("guest.", "arm64.")):
        return "--guest"
    return "--all" if is_slow(job) and not (args.all or args.filters) else None


def run_all(jobs, width):
    """Yields each job's results as it ends. Jobs that burn CPU get at most half of the cores."""

    def timed(job):
        start = time.monotonic()
        return *job.run(), time.monotonic() - start

    pools = {busy: concurrent.futures.ThreadPoolExecutor(max(1, CORES // 2) if busy else width) for busy in (0, 1)}
    try:
        for future in concurrent.futures.as_completed([pools[job.busy].submit(timed, job) for job in jobs]):
            yield future.result()
    finally:
        for pool in pools.values():
            pool.shutdown(wait=False, cancel_futures=True)


def show(results, output, seconds):
    for name, outcome, reason in results:
        print(f"{outcome:5} {name}" + (f" ({seconds:.0f}s)" if seconds >= 15 and name == results[-1][0] else ""))
        if reason:
            print(textwrap.indent(reason.rstrip(), " " * 8))
    if output.strip():
        print(textwrap.indent(output.rstrip(), " " * 8))
    sys.stdout.flush()


def stop_passing_on_ignored_signals():
    """A shell's "&" and nohup leave some ignored. Unlike that, a handler is not inherited."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def main():
    stop_passing_on_ignored_signals()
    parser = argparse.ArgumentParser(prog="scripts/test", description=__doc__, allow_abbrev=False)
    parser.add_argument("filters", nargs="*", help="parts of test names; * and ? work")
    parser.add_argument("--all", action="store_true", help="also run the slow tests, as a filter does")
    parser.add_argument("--guest", action="store_true", help="also run those and the tests that boot a guest")
    parser.add_argument("--spread", action="store_true", help="run most scenarios on only some of the JDKs")
    parser.add_argument("--no-sanitizers", action="store_true", help="leave out the run under ASan and UBSan")
    parser.add_argument("--list", action="store_true", help="only print the names")
    parser.add_argument("--jobs", type=int, default=min(16, 4 * CORES), help="how many run at once")
    args = parser.parse_intermixed_args()
    jobs = plan(args)
    if not jobs:
        parser.error("no test matches; --list prints their names")
    if args.list:
        print("\n".join(name for job in jobs for name in job.names))
        return 0

    if not args.filters:
        compile_all_classes()
    left_out = {job: option for job in jobs if (option := missing_option(job, args))}
    everything = [(name, "skip", f"needs {option}") for job, option in left_out.items() for name in job.names]
    for results, output, seconds in run_all([job for job in jobs if job not in left_out], args.jobs):
        show(results, output, seconds)
        everything += results

    print()
    for reason, count in collections.Counter(why for _, outcome, why in everything if outcome == "skip").items():
        print(f"{count} skipped: {reason}")
    # Said again with its reason, for a reader who has only the end of a long log.
    failed = [(name, reason) for name, outcome, reason in everything if outcome == "FAIL"]
    for name, reason in sorted(failed):
        print("failed:", name)
        print(textwrap.indent(reason.rstrip()[-REASON_TAIL:], " " * 8))
    passed = sum(outcome == "ok" for _, outcome, _ in everything)
    print(f"{passed} passed, {len(failed)} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
