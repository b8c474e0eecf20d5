"""Threads are walked before their copies are checked, and no torn copy may reach a report."""

import json
import unittest

from support import PROGRAMS, Scenario, compile_native, jhang

CROWD = Scenario(PROGRAMS / "crowd")
CLIENTS = 600


class TornCopies(unittest.TestCase):
    def report_after(self, meddling):
        """With the clients' threads."""
        library = compile_native(PROGRAMS / "meddling.c", "meddling.so", ["-shared"])
        with CROWD.start(arguments=[CLIENTS], settle=False) as jvm:
            env = {"LD_PRELOAD": str(library), "MEDDLE": meddling}
            result = jhang("dump", "--format=json", "--window=0", jvm.pid, env=env)
        self.assertIn("meddled", result.stderr)
        report = json.loads(result.stdout)
        return report, [thread for thread in report["threads"] if thread["name"].startswith("client-")]

    def assert_whole(self, clients):
        for client in clients:
            functions = [frame.get("function") for frame in client["frames"]]
            self.assertEqual(functions.count("Main.serve"), 10 + int(client["name"].removeprefix("client-")) % 3)
            self.assertNotIn("stack_note", client)

    def test_a_thread_that_ran_is_copied_again(self):
        _, clients = self.report_after("tear")
        self.assertEqual(len(clients), CLIENTS)
        self.assert_whole(clients)

    def test_the_end_of_the_process_damages_no_stack(self):
        report, clients = self.report_after("kill")
        self.assertIn("the process exited", " ".join(report["capture"]["warnings"]))
        self.assertTrue(0 < len(clients) < CLIENTS, len(clients))
        self.assert_whole(clients)
