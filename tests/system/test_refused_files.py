"""A report names the libraries and debug files that jhang refused to read."""

import json
import unittest

from support import AS_NOBODY, Scenario, dump, needs_root, run, scratch_folder


@needs_root
class Refused(unittest.TestCase):
    def setUp(self):
        self.folder = self.enterContext(scratch_folder())
        with Scenario("native-debuglink").start(settle=False) as source:
            for name in ("libnative.so", "libnative.debug"):
                (self.folder / name).write_bytes((source.folder / name).read_bytes())
        flags = [f"-Djava.library.path={self.folder}"]
        self.jvm = self.enterContext(Scenario("native-mutex-abba").start(prefix=AS_NOBODY, java_flags=flags))

    def refusals(self):
        warnings = dump(self.jvm.pid, "--window=0")["capture"]["warnings"]
        return [text.partition(" was not used")[0] for text in warnings if "may not read" in text]

    def test_an_acl_that_adds_a_reader_hides_nothing(self):
        run("setfacl", "-R", "-m", "u:daemon:rx", self.folder, check=True)
        self.assertIn("take_both", json.dumps(dump(self.jvm.pid, "--window=0")))
        self.assertEqual(self.refusals(), [])

    def test_each_refusal_is_named_once(self):
        (self.folder / "libnative.debug").chmod(0o600)
        self.assertEqual(self.refusals(), [f"{self.folder}/libnative.debug"])
        self.folder.chmod(0o700)
        self.assertEqual(self.refusals(), [f"{self.folder}/"])
        self.folder.chmod(0o755)
        (self.folder / "libnative.so").chmod(0o600)
        self.assertIn(f"{self.folder}/libnative.so", self.refusals())
