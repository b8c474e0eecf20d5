"""The reports that an earlier release wrote about real JVMs still open whole, and their bugs keep their names."""

import gzip
import json
import unittest

from support import ROOT, Scenario, dump, jhang, run
from watching import PUPPET

RELEASE = ROOT / "tests/data/jhang-0.1.0"
# The exit status with which the release wrote each.
STATUSES = {"deadlock": 4, "stall": 3, "abandoned": 4, "crash-live": 4, "crash-hs-err": 4, "healthy": 0}


def stored_text(name):
    return gzip.decompress((RELEASE / f"{name}.json.gz").read_bytes()).decode()


def losses(stored, read, path=""):
    """The paths of the values in `stored` that `read` lacks or has changed. It may have more keys."""
    if isinstance(stored, dict) and isinstance(read, dict):
        for key, value in stored.items():
            yield from losses(value, read[key], f"{path}.{key}") if key in read else [f"{path}.{key}"]
    elif isinstance(stored, list) and isinstance(read, list) and len(stored) == len(read):
        for index, pair in enumerate(zip(stored, read)):
            yield from losses(*pair, f"{path}[{index}]")
    elif type(stored) is not type(read) or stored != read:
        yield path


class StoredReports(unittest.TestCase):
    def for_each(self, arguments, check):
        for name, status in STATUSES.items():
            with self.subTest(name):
                text = stored_text(name)
                result = jhang("explain", *arguments, "-", input=text)
                self.assertEqual((result.returncode, result.stderr), (status, ""))
                check(json.loads(text), result.stdout)

    def assert_names(self, tids, stored, output):
        for thread in stored["threads"]:
            if thread["tid"] in tids:
                self.assertIn(thread["name"], output)

    def assert_heading(self, stored, heading):
        verdict = stored["findings"][0]["kind"].upper() if stored["findings"] else ""
        self.assertRegex(heading, rf"{verdict}.* in {stored['process']['pid']} ")

    def test_json_has_every_key_and_value(self):
        self.for_each(["--format=json"], lambda stored, output: self.assertEqual([*losses(stored, json.loads(output))], []))

    def test_text_starts_with_the_verdict_and_names_its_threads(self):
        def check(stored, output):
            self.assert_heading(stored, output.partition("\n")[0])
            self.assert_names({tid for finding in stored["findings"] for tid in finding["threads"]}, stored, output)

        self.for_each(["--format=text"], check)

    def test_jstack_has_every_java_thread(self):
        def check(stored, output):
            java = {thread["tid"] for thread in stored["threads"] if thread["role"] == "java"}
            self.assertTrue(java)
            self.assert_names(java, stored, output)

        self.for_each(["--format=jstack"], check)

    def test_graphviz_draws_the_graph(self):
        def check(stored, output):
            self.assertEqual(run("dot", "-Tsvg", input=output, check=True).stderr, "")
            self.assert_heading(stored, output)

        self.for_each(["--format=dot"], check)


class Fingerprints(unittest.TestCase):
    """The programs that the release reported on are run again."""

    parallel = True

    def assert_as_stored(self, name, report):
        (stored,), (found,) = json.loads(stored_text(name))["findings"], report["findings"]
        self.assertEqual(found["fingerprint"], stored["fingerprint"])

    def check_live(self, name, scenario):
        with Scenario(scenario).start() as jvm:
            self.assert_as_stored(name, dump(jvm.pid))

    def test_deadlock(self):
        self.check_live("deadlock", "mixed-monitor-mutex")

    def test_stall(self):
        self.check_live("stall", "java-monitor-behind-io")

    def test_abandoned(self):
        self.check_live("abandoned", "native-owner-exited")

    def test_live_crash(self):
        self.check_live("crash-live", "crash-handler-in-malloc")

    def test_crash_log(self):
        with PUPPET.start(prefix=["prlimit", "--core=0"], settle=False) as jvm:
            jvm.tell("crash")
            jvm.popen.wait(60)
            (log,) = jvm.folder.glob("hs_err_pid*.log")
            self.assert_as_stored("crash-hs-err", json.loads(jhang("explain", "--format=json", log).stdout))
