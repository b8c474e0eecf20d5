"""Reports in a real journald: their fields, reading them back, whom to trust, and a fleet."""

import contextlib
import json
import re
import shutil
import socket
import sys
import unittest

from support import JHANG, ROOT, SUPPORT, Sandbox, Scenario, background, jhang, run, scratch_folder, wait_until

MESSAGE_IDS = dict(re.findall(r"^(\w+) +([0-9a-f]{32})$", (ROOT / "man/jhang-report.5.scd").read_text(), re.M))
SAVED = json.dumps(json.loads((ROOT / "tests/data/report-schema-1.json").read_text()))


def as_user(uid):
    return ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]


def entry_text(kind="deadlock", **fields):
    """For logger --journald."""
    fields = {"KIND": kind, "PID": 4242, "REPORT": SAVED, **fields}
    lines = ["MESSAGE=written by a test", f"MESSAGE_ID={MESSAGE_IDS[kind]}", "SYSLOG_IDENTIFIER=jhang"]
    return "\n".join(lines + [f"JHANG_{name}={value}" for name, value in fields.items()]) + "\n"


def write_entry(box, uid=0, **fields):
    run(*as_user(uid), "logger", "--journald", input=entry_text(**fields), sandbox=box, check=True)
    run("journalctl", "--sync", sandbox=box, check=True)


def rows(box, *arguments):
    return [json.loads(line) for line in jhang("list", "--format=json", *arguments, sandbox=box).stdout.splitlines()]


class Entries(unittest.TestCase):
    def test_a_report_has_its_fields_and_reads_back_the_same(self):
        with Sandbox(journal=True) as box, Scenario("native-mutex-abba").start() as jvm:
            printed = jhang("--journal", "--format=json", jvm.pid, sandbox=box)
            self.assertEqual((printed.returncode, printed.stderr), (4, ""))
            report = json.loads(printed.stdout)
            (entry,) = box.entries()
            wanted = {
                "MESSAGE_ID": MESSAGE_IDS["deadlock"], "PRIORITY": "2", "OBJECT_PID": str(jvm.pid), "OBJECT_COMM": "java",
                "JHANG_KIND": "deadlock", "JHANG_PID": str(jvm.pid), "JHANG_UID": "0", "JHANG_ID": report["id"],
                "JHANG_EXE": report["process"]["exe"], "JHANG_MAIN_CLASS": "Main", "JHANG_REPORT": printed.stdout.strip(),
                "JHANG_FINGERPRINT": report["findings"][0]["fingerprint"], "JHANG_SUMMARY": report["findings"][0]["summary"],
            }
            self.assertEqual({name: entry.get(name) for name in wanted}, wanted)
            self.assertRegex(entry["MESSAGE"], rf"^DEADLOCK in {jvm.pid} (?s:.*)pthread_mutex_lock")
            self.assertNotIn("idle", entry["MESSAGE"])

            short_id = re.search(r"jhang info (\w+)$", entry["MESSAGE"])[1]
            for match in (short_id, jvm.pid, "Main", entry["JHANG_FINGERPRINT"]):
                self.assertEqual(jhang("info", "--format=json", match, sandbox=box).stdout, printed.stdout)
            self.assertEqual(jhang("info", sandbox=box).stdout.splitlines()[0], entry["MESSAGE"].splitlines()[0])
            self.assertRegex(jhang("list", sandbox=box).stdout, rf"^TIME .*\n[-\d]+ [:\d]+  {short_id}  deadlock  {jvm.pid} ")

    def test_priorities_of_stalls(self):
        for name, priority, rule in (("native-condvar-lost-wakeup", "4", "IgnoreFrame="), ("java-slow-owner", "5", "IgnoreThread=")):
            with self.subTest(name), Sandbox(journal=True) as box, Scenario(name).start() as jvm:
                jhang("--journal", jvm.pid, sandbox=box)
                (entry,) = box.entries()
                self.assertEqual((entry["JHANG_KIND"], entry["MESSAGE_ID"], entry["PRIORITY"]), ("stall", MESSAGE_IDS["stall"], priority))
                self.assertIn(rule, entry["MESSAGE"])

    def test_hostile_names_stay_text(self):
        with Sandbox(journal=True) as box, scratch_folder() as folder:
            program = shutil.copy(shutil.which("sleep"), folder / "a\033[2J\x7f\x85\r\udcff")
            with background(program, "600") as target:
                jhang("--journal", "--window=0", target.pid, sandbox=box, check=True)
            (entry,) = box.entries()
            self.assertEqual((entry["JHANG_KIND"], entry["PRIORITY"]), ("dump", "6"))
            # journalctl gives an array of bytes for a field that it takes as binary.
            self.assertEqual([name for name, value in entry.items() if name.startswith(("JHANG", "MESSAGE")) and not isinstance(value, str)], [])
            self.assertEqual(json.loads(entry["JHANG_REPORT"])["threads"][0]["name"], "a\033[2J\x7f\x85\r\ufffd")

    def test_a_large_report_is_cut_and_says_so(self):
        crowd = (
            "import threading, time\nthreading.stack_size(1 << 18)\n"
            "for _ in range(1500): threading.Thread(target=time.sleep, args=[600]).start()\nprint('READY', flush=True)"
        )
        with Sandbox(journal=True) as box, background(sys.executable, "-c", crowd) as target:
            target.wait_for("READY")
            printed = jhang("--journal", "--window=0", "--format=json", target.pid, sandbox=box).stdout
            self.assertEqual(len(json.loads(printed)["threads"]), 1501)
            (entry,) = box.entries()
            self.assertTrue(2**19 < len(entry["JHANG_REPORT"]) <= 2**20)
            stored = json.loads(entry["JHANG_REPORT"])
            self.assertEqual(len(stored["threads"]) + stored["capture"]["threads_omitted"], 1501)
            self.assertIn("left out", entry["MESSAGE"])
            self.assertIn("of 1501 threads were left out", jhang("info", sandbox=box).stdout)

    def test_without_a_journald_the_entry_goes_to_stderr(self):
        stale = "import socket; socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).bind('/run/systemd/journal/socket')"
        with Sandbox() as box, background("sleep", "600") as target:
            run("sh", "-c", "mount -n -t tmpfs tmpfs /run && mkdir -p /run/systemd/journal", sandbox=box, check=True)
            for preparation in ("pass", stale):
                run(sys.executable, "-c", preparation, sandbox=box, check=True)
                result = jhang("--journal", "--window=0", "--format=json", target.pid, sandbox=box)
                self.assertEqual(json.loads(result.stdout)["process"]["pid"], target.pid)
                self.assertRegex(result.stderr, rf"^jhang: no journald is listening.*\nNO DEADLOCK in {target.pid}")

    def test_a_report_that_journald_drops_is_mentioned(self):
        with Sandbox(journal=True, journald_conf="MaxLevelStore=emerg") as box, background("sleep", "600") as target:
            result = jhang("--journal", "--window=0", target.pid, sandbox=box)
            self.assertEqual(result.returncode, 0)
            self.assertIn("NO DEADLOCK", result.stdout)
            self.assertIn("journald dropped the report", result.stderr)

    def test_the_catalog_explains_every_kind(self):
        with Sandbox(journal=True) as box, scratch_folder() as folder:
            shutil.copy(ROOT / "systemd/jhang.catalog", folder)
            run("mount", "-n", "--bind", folder, "/usr/lib/systemd/catalog", sandbox=box, check=True)
            run("journalctl", "--update-catalog", sandbox=box, check=True)
            for kind in MESSAGE_IDS:
                write_entry(box, kind=kind, ID=f"{kind}-id", SUMMARY="the summary")
            explained = run("journalctl", "-x", "-t", "jhang", sandbox=box).stdout
            self.assertEqual(re.findall(r"jhang info (\w+)-id", explained), list(MESSAGE_IDS))
            self.assertNotIn("JHANG_", explained)
            self.assertEqual([row["kind"] for row in rows(box)], list(MESSAGE_IDS))


class Reading(unittest.TestCase):
    def test_choosing_entries(self):
        with Sandbox(journal=True) as box:
            empty = jhang("list", sandbox=box)
            self.assertEqual((empty.returncode, empty.stdout), (1, ""))
            write_entry(box, ID="aaaa1111", PID=11, UNIT="shop.service", FINGERPRINT="f00d")
            write_entry(box, ID="12345678", PID=12, UNIT="bank.service", FINGERPRINT="beef", kind="stall")
            write_entry(box, ID="12345678", PID=12, UNIT="bank.service", FINGERPRINT="beef", kind="recovered", SUMMARY="it passed")
            write_entry(box, ID="cccc3333", PID=13, UNIT="shop.service", FINGERPRINT="f00d")

            (files,) = run("sh", "-c", "echo /run/log/journal/*", sandbox=box).stdout.split()
            second = rows(box)[0]["time"][:19] + "Z"
            cases = {
                (): [11, 12, 12, 13], ("-n", "1"): [13], ("-r", "-n2"): [13, 12], ("shop",): [11, 13], ("11", "cccc"): [11, 13],
                ("12345678",): [12, 12], ("1234",): [], ("--since=-1h", "--until=now"): [11, 12, 12, 13], ("--since=tomorrow",): [],
                ("--until", "1 hour ago"): [], (f"--since={second}", f"--until={second}", "11"): [11],
                ("-D", files, "bank"): [12, 12], (f"--file={files}/*.journal", "f00d"): [11, 13],
            }
            for arguments, pids in cases.items():
                with self.subTest(arguments):
                    self.assertEqual([row["pid"] for row in rows(box, *arguments)], pids)
            self.assertEqual([(row["fingerprint"], row["count"]) for row in rows(box, "--group")], [("beef", 1), ("f00d", 2)])
            self.assertRegex(jhang("info", "bank", sandbox=box).stdout, "; ended .*: it passed\n")
            self.assertNotIn("; ended", jhang("info", sandbox=box).stdout)
            self.assertEqual(jhang("info", "-n2", "--format=json", sandbox=box).stdout.count("\n"), 2)
            missing = jhang("info", "mill", sandbox=box)
            self.assertEqual(missing.returncode, 1)
            self.assertIn("no report matches 'mill'", missing.stderr)

    def test_each_end_is_listed_but_no_copy(self):
        with Sandbox(journal=True) as box:
            entries = [("deadlock", "f00d"), ("recovered", "beef"), ("recovered", "f00d")]
            for kind, fingerprint in entries * 2:
                write_entry(box, ID="aaaa1111", kind=kind, FINGERPRINT=fingerprint)
            self.assertEqual([(row["kind"], row["fingerprint"]) for row in rows(box)], entries)

    def test_only_root_and_the_reader_are_trusted(self):
        with Sandbox(journal=True) as box, scratch_folder() as folder:
            for uid in (0, 1001, 1002):
                write_entry(box, uid, ID=f"from-{uid}", UID=0)
            self.assertEqual(len(box.entries()), 3)
            self.assertEqual([row["id"] for row in rows(box)], ["from-0"])
            self.assertEqual(jhang("info", "from-1001", sandbox=box).returncode, 1)

            command = [*as_user(1001), shutil.copy(JHANG, folder), "list"]
            self.assertIn("group systemd-journal", run(*command, sandbox=box, cwd=folder).stderr)
            run("chmod", "-R", "a+rX", "/run/log/journal", sandbox=box, check=True)
            self.assertEqual(re.findall(r"from-\d+", run(*command, sandbox=box, cwd=folder).stdout), ["from-0", "from-1001"])

    def test_bad_entries_do_no_harm(self):
        with Sandbox(journal=True) as box:
            write_entry(box, **dict.fromkeys(["ID", "UNIT", "MAIN_CLASS", "SUMMARY", "FINGERPRINT", "PID"], "\033[2J\x9b"), REPORT="{")
            for arguments in ([], ["--group"], ["--format=json"]):
                listing = jhang("list", *arguments, sandbox=box).stdout
                self.assertIn("[2J", listing)
                self.assertNotRegex(listing, "[\033\x9b]")
            result = jhang("info", sandbox=box)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, r"entry \\x1b\[2J\\x9b: the JSON is cut short")


class Fleet(unittest.TestCase):
    def upload_from(self, host, port, pids):
        """Dumps the processes on a host with a journal of its own, where a user also forges an entry."""
        script = f"""
            {" ".join(as_user(1001))} logger --journald
            "$0" --journal --window=0 "$@" >/dev/null
            journalctl --sync
            /lib/systemd/systemd-journal-upload --follow=no --url=http://127.0.0.1:{port}
        """
        naming = ["unshare", "--uts", "sh", "-c", 'hostname "$0" && exec "$@"', host]
        forged = entry_text(ID=host, FINGERPRINT="forged")
        result = run(*naming, SUPPORT / "with-journald", "sh", "-c", script, JHANG, *pids, input=forged, env={"no_proxy": "127.0.0.1"})
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_one_row_for_each_bug(self):
        with contextlib.ExitStack() as stack:
            collector = stack.enter_context(Sandbox(journal=True))
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            receive = """
                mkdir /var/log/journal/remote
                LISTEN_PID=$$ LISTEN_FDS=1 exec /lib/systemd/systemd-journal-remote --listen-http=-3 3<&0
            """
            stack.enter_context(background("sh", "-c", receive, sandbox=collector, stdin=listener))
            names = ("native-mutex-abba", "native-mutex-abba", "native-rwlock-cycle")
            first, second, other = (stack.enter_context(Scenario(name).start()) for name in names)

            port = listener.getsockname()[1]
            self.upload_from("alpha", port, [first.pid])
            self.upload_from("beta", port, [second.pid, other.pid])
            wait_until(lambda: len(collector.entries("--merge")) == 5, "the entries to arrive")

            self.assertIn("--merge", jhang("list", sandbox=collector).stderr)
            rare, common = sorted(rows(collector, "--merge", "--group"), key=lambda row: row["count"])
            self.assertEqual((common["count"], common["hosts"]), (2, ["alpha", "beta"]))
            self.assertEqual((rare["count"], rare["hosts"]), (1, ["beta"]))
            self.assertLess(common["first"], common["last"])
            table = jhang("list", "--merge", "--group", sandbox=collector).stdout
            self.assertRegex(table, rf"\n{common['fingerprint']} +deadlock +2 +alpha,beta +\d")
            shown = jhang("info", "--merge", rare["fingerprint"], sandbox=collector).stdout
            self.assertRegex(shown, rf"^DEADLOCK in {other.pid} (?s:.*)\nLogged .* on beta\n")
