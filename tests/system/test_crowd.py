"""A finding with thousands of blocked threads, on its way through a real journald."""

import json

from support import PROGRAMS, Scenario, jhang
from watching import WatchCase

CROWD = Scenario(PROGRAMS / "crowd")
CLIENTS = 3000


class Crowd(WatchCase):
    busy = True

    def crowd(self):
        return self.stack.enter_context(CROWD.start(arguments=[str(CLIENTS)], sandbox=self.box, settle=False))

    def assert_all_are_stored(self, entry):
        self.assertLessEqual(len(entry["JHANG_REPORT"].encode()), 2**20)
        stored = json.loads(entry["JHANG_REPORT"])
        (finding,) = stored["findings"]
        threads = {thread["tid"]: thread for thread in stored["threads"]}
        self.assertEqual(len(finding["blocked"]), CLIENTS)
        self.assertEqual(len(set(finding["threads"] + finding["blocked"]) - set(threads)), 0, "threads were left out")
        for tid in finding["threads"]:
            self.assertNotIn("same_stack_as", threads[tid])
        for tid in finding["blocked"]:
            self.assertTrue(threads[threads[tid].get("same_stack_as", tid)]["frames"])

        shown = {thread["name"]: thread for thread in json.loads(self.info("--format=json"))["threads"]}
        for number in range(CLIENTS):
            client = shown[f"client-{number}"]
            functions = [frame.get("function") for frame in client["frames"]]
            self.assertEqual(functions.count("Main.serve"), 10 + number % 3)
            self.assertEqual(client["wait"]["owner"], shown["left"]["tid"])
        self.assertIn("Main.serve", self.info(f"--thread=client-{CLIENTS - 1}"))

    def info(self, *arguments):
        return jhang("info", *arguments, sandbox=self.box).stdout

    def test_a_dump_stores_every_blocked_thread(self):
        jhang("--journal", "--window=0", self.crowd().inner_pid, sandbox=self.box)
        self.assert_all_are_stored(self.expect("deadlock"))

    def test_the_daemon_stores_every_blocked_thread(self):
        self.crowd()
        self.watch()
        self.assert_all_are_stored(self.expect("deadlock"))
