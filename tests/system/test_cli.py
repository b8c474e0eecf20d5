"""The command line: help, errors, formats, the terminal and completion."""

import contextlib
import json
import os
import pty
import re
import signal
import unittest
from pathlib import Path
from xml.etree import ElementTree

from support import JHANG, ROOT, Sandbox, Scenario, background, jhang, needs_root, run, scratch_folder, wait_until

SAVED = ROOT / "tests/data/report-schema-1.json"
COMMANDS = ["dump", "watch", "ps", "list", "info", "explain"]
NO_SUCH_PID = 2**31 - 1


def picture(dot):
    """The texts in the SVG that Graphviz makes of a graph."""
    drawn = run("dot", "-Tsvg", input=dot, check=True)
    return [text.text for text in ElementTree.fromstring(drawn.stdout).iter("{http://www.w3.org/2000/svg}text")]


class Usage(unittest.TestCase):
    def test_help_lists_the_commands_and_the_version_is_told(self):
        result = jhang("--help")
        self.assertEqual(result.returncode, 0)
        self.assertEqual(re.findall(r"^  ([a-z]+) ", result.stdout, re.M), COMMANDS)
        self.assertRegex(jhang("--version").stdout, r"^jhang \d+\.\d+\.\d+\n$")

    @needs_root
    def test_without_proc_it_says_so_and_still_helps(self):
        hidden = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none /proc && exec "$@"', "sh", JHANG]
        for arguments in [NO_SUCH_PID], ["ps"], ["explain", SAVED], ["watch", f"--pid={NO_SUCH_PID}"]:
            result = run(*hidden, *arguments)
            self.assertEqual(result.returncode, 1, arguments)
            self.assertIn("/proc is not mounted: mount it with", result.stderr)
        for arguments in ["--help"], ["--version"], ["ps", "--help"], ["watch", "--check-config"]:
            self.assertEqual(run(*hidden, *arguments).returncode, 0, arguments)
        self.assertEqual(run(*hidden, "explain", "-", input=SAVED.read_text()).returncode, 4)

    def test_each_option_is_in_the_page_that_the_help_names(self):
        for command in COMMANDS:
            with self.subTest(command):
                text = jhang(command, "--help").stdout
                name, section = re.search(r"See the (\S+)\((\d)\) man page for details.\n$", text).groups()
                pages = (ROOT / f"man/{name}.{section}.scd").read_text() + (ROOT / "man/jhang.1.scd").read_text()
                self.assertEqual([option for option in re.findall(r"--[a-z-]+", text) if option not in pages], [])

    def test_mistakes_name_the_cause_and_the_cure(self):
        cases = {
            (): "jhang ps",
            ("dump",): "--all-jvms",
            ("lsit",): "neither a process id nor a command",
            (SAVED,): "jhang explain",
            ("0",): "not a process id",
            ("12x",): "not a process id",
            ("99999999999",): "not a process id",
            ("--windw=1", NO_SUCH_PID): "did you mean --window",
            ("-x", NO_SUCH_PID): "unknown option '-x'",
            (NO_SUCH_PID, "--window"): "--window needs a value",
            ("--window=fast", NO_SUCH_PID): "such as 500ms",
            ("--window=-1", NO_SUCH_PID): "such as 500ms",
            ("--no-stop", "--ptrace", NO_SUCH_PID): "give one of them",
            ("--no-stop=1", NO_SUCH_PID): "--no-stop takes no value",
            ("--format=xml", NO_SUCH_PID): "text, json, jstack, dot or html",
            ("--format=\033[2J", NO_SUCH_PID): "'\\x1b[2J'",
            ("--thread=", NO_SUCH_PID): "id or name",
            ("--debug-dir=/nonexistent", NO_SUCH_PID): "needs a directory",
            ("--debuginfod", NO_SUCH_PID): "DEBUGINFOD_URLS",
            ("list", "--format=dot"): "text or json",
            ("list", "--since=soon"): "yesterday",
            ("list", "--since=today", "--until=yesterday"): "swap",
            ("list", "-n", "many"): "a number",
            ("info", "-D", "/", "--file=x"): "give one",
        }
        for arguments, words in cases.items():
            with self.subTest(arguments):
                result = jhang(*arguments, env={"DEBUGINFOD_URLS": ""})
                self.assertEqual((result.returncode, result.stdout), (2, ""))
                self.assertRegex(result.stderr, r"^jhang: .*--help'\n$")
                self.assertIn(words, result.stderr)

    def test_a_file_that_is_no_journal(self):
        for path, words in ((SAVED, "*.journal"), ("/nonexistent", "No such file"), (ROOT, "-D")):
            result = jhang("list", f"--file={path}")
            self.assertEqual(result.returncode, 1)
            self.assertIn(words, result.stderr)

    def test_lost_output_is_an_error(self):
        with open("/dev/full", "w") as full:
            result = jhang("--help", stdout=full)
            self.assertEqual(result.returncode, 1)
            self.assertIn("No space left", result.stderr)
            self.assertIn("No space left", jhang("explain", SAVED, stdout=full).stderr)


class Terminal(unittest.TestCase):
    def on_terminal(self, *arguments, **env):
        outer, inner = pty.openpty()
        env = {"TERM": "xterm", "NO_COLOR": "", "SYSTEMD_PAGER": "", **env}
        chunks = []
        with background("env", "-u", "SUDO_UID", JHANG, "explain", SAVED, *arguments, env=env, stdout=inner) as process:
            os.close(inner)
            with contextlib.suppress(OSError):  # how a terminal says that its other end is closed
                while chunk := os.read(outer, 65536):
                    chunks.append(chunk)
            os.close(outer)
            self.assertEqual(process.popen.wait(60), 4)
        return b"".join(chunks).decode()

    def test_colour_is_for_terminals_that_want_it(self):
        self.assertTrue(self.on_terminal().startswith("\033[1;31mDEADLOCK"))
        self.assertNotIn("\033", self.on_terminal(NO_COLOR="1"))
        self.assertNotIn("\033", self.on_terminal(TERM="dumb"))
        self.assertNotIn("\033", self.on_terminal("--color=never"))
        self.assertNotIn("\033", self.on_terminal("--format=jstack"))
        self.assertNotIn("\033", jhang("explain", SAVED).stdout)
        self.assertIn("\033", jhang("explain", SAVED, "--color=always").stdout)

    def test_the_pager(self):
        marking = "sed 's/^/paged: /'"
        self.assertIn("paged: DEADLOCK", self.on_terminal(SYSTEMD_PAGER=marking, NO_COLOR="1"))
        self.assertNotIn("paged", self.on_terminal("--no-pager", SYSTEMD_PAGER=marking))
        self.assertNotIn("paged", jhang("explain", SAVED, env={"SYSTEMD_PAGER": marking}).stdout)

    def test_a_pager_that_quits_or_is_missing_costs_nothing(self):
        self.assertEqual(self.on_terminal(*[SAVED] * 20, "--all", SYSTEMD_PAGER="true"), "")
        self.assertIn("DEADLOCK", self.on_terminal(SYSTEMD_PAGER="/nonexistent"))


class Dump(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        stack = contextlib.ExitStack()
        cls.addClassCleanup(stack.close)
        cls.jvm = stack.enter_context(Scenario("native-mutex-abba").start())
        cls.sleeper = stack.enter_context(background("sleep", "600"))
        cls.cycle = Scenario("native-mutex-abba").expect["finding"]["threads"]

    def test_text_starts_with_the_cycle(self):
        result = jhang(self.jvm.pid)
        self.assertEqual(result.returncode, 4)
        first, second = self.cycle
        lines = result.stdout.splitlines()
        self.assertRegex(lines[0], rf"^DEADLOCK in {self.jvm.pid} \(Main, JDK .*\): 2 threads")
        self.assertRegex("\n".join(lines[2:4]), f'"{first}" +waits for mutex .*, +held by "{second}"')
        self.assertIn("idle threads of the JVM's own", result.stdout)
        self.assertNotIn("  V  ", result.stdout)
        self.assertIn("  V  ", jhang("--all", "--window=0", self.jvm.pid).stdout)

    def test_the_highest_status_wins_and_a_failure_stops_nothing(self):
        result = jhang("--format=json", self.sleeper.pid, NO_SUCH_PID, self.jvm.pid, self.sleeper.pid)
        self.assertEqual(result.returncode, 4)
        pids = [json.loads(line)["process"]["pid"] for line in result.stdout.splitlines()]
        self.assertEqual(pids, [self.sleeper.pid, self.jvm.pid])
        self.assertIn(str(NO_SUCH_PID), result.stderr)
        self.assertEqual(jhang("--window=0", self.sleeper.pid, NO_SUCH_PID).returncode, 1)

    def test_a_single_look_says_what_it_cannot_find(self):
        result = jhang("--window=0", self.sleeper.pid)
        self.assertEqual(result.returncode, 0)
        self.assertIn("cannot show a stall", result.stdout.splitlines()[0])

    def test_thread_chooses_by_name_or_tid(self):
        def chosen(which):
            result = jhang("--window=0", "--format=json", f"--thread={which}", self.jvm.pid)
            return json.loads(result.stdout)["threads"]

        (thread,) = chosen(self.cycle[0])
        self.assertEqual([other["name"] for other in chosen(thread["tid"])], [self.cycle[0]])
        result = jhang("--window=0", "--thread=nobody", self.jvm.pid)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("no thread 'nobody'", result.stderr)

    def test_jstack_and_dot(self):
        self.assertIn("Found one Java-level deadlock", jhang("--window=0", "--format=jstack", self.jvm.pid).stdout)
        texts = picture(jhang("--window=0", "--format=dot", self.jvm.pid).stdout)
        for name in self.cycle:
            self.assertTrue(any(text.startswith(f'"{name}"') for text in texts), texts)
        self.assertEqual(texts.count("held by"), 2)

    def test_an_inspector_that_dies_is_tried_once_more(self):
        def kill_inspector(process, killed):
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
            (child,) = wait_until(lambda: set(children.read_text().split()) - killed, "an inspector", interval=0.01)
            os.kill(int(child), signal.SIGKILL)
            return {child}

        with background(JHANG, "--window=5s", self.sleeper.pid) as process:
            kill_inspector(process, set())
            self.assertEqual(process.popen.wait(60), 0)
            self.assertIn("the first attempt crashed", process.stdout())
        with background(JHANG, "--window=60s", self.sleeper.pid) as process:
            kill_inspector(process, kill_inspector(process, set()))
            self.assertEqual((process.popen.wait(60), process.stdout()), (1, ""))
            self.assertIn("twice", process.stderr())


class Graph(unittest.TestCase):
    def test_a_name_cannot_break_out_of_its_label(self):
        name = '\\"]; x -> y [image="z \\N &lt; <b>'
        report = json.loads(SAVED.read_text())
        report["threads"][3]["name"] = name + "\033\n\\"
        texts = picture(jhang("explain", "--format=dot", "-", input=json.dumps(report)).stdout)
        self.assertIn(f'"{name}\\x1b\\n\\" (4260)', texts)
        self.assertNotIn("x", texts)


def complete(*words, sandbox=None, cwd=None):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _jhang "$1"; printf "%s\\n" "${COMPREPLY[@]}"'
    return run("bash", "-c", script, ROOT / "completion/jhang.bash", JHANG, *words, sandbox=sandbox, cwd=cwd).stdout.split()


class Completion(unittest.TestCase):
    def test_commands_options_values_and_files(self):
        self.assertEqual(complete("in"), ["info"])
        self.assertEqual(complete("--win"), ["--window="])
        self.assertEqual(complete("list", "--gr"), ["--group"])
        self.assertEqual(complete("info", "--si"), ["--since="])
        self.assertEqual(complete("--format", "=", "js"), ["json", "jstack"])
        self.assertEqual(complete("list", "--format", "="), ["text", "json"])
        with scratch_folder() as folder:
            (folder / "core.1").touch()
            self.assertEqual(complete("explain", "co", cwd=folder), ["core.1"])
            self.assertEqual(complete("--config", "co", cwd=folder), [])


class Discovery(unittest.TestCase):
    def test_ps_units_and_all_jvms(self):
        with Sandbox(pids=True) as box, contextlib.ExitStack() as stack:
            self.assertEqual(jhang("ps", sandbox=box).stdout, "")
            self.assertIn("no JVM is running", jhang("--all-jvms", sandbox=box).stderr)

            stack.enter_context(background("sleep", "600", sandbox=box))
            hung, idle = (stack.enter_context(Scenario(name).start(sandbox=box)) for name in ("native-mutex-abba", "healthy-idle"))
            # There is no systemd here to put the JVM in a unit.
            (hung.folder / "cgroup").write_text("0::/system.slice/shop.service\n")
            cgroup = f"/proc/{hung.inner_pid}/task/{hung.inner_pid}/cgroup"
            run("mount", "--bind", hung.folder / "cgroup", cgroup, sandbox=box, check=True)
            pids = [hung.inner_pid, idle.inner_pid]

            title, *rows = (line.split() for line in jhang("ps", sandbox=box).stdout.splitlines())
            self.assertEqual(title, ["PID", "USER", "UNIT", "MAIN", "VERSION", "THREADS"])
            self.assertEqual([int(row[0]) for row in rows], pids)
            self.assertRegex(" ".join(rows[0][1:]), r"^root shop.service Main \d\S+ \d+$")
            listed = [json.loads(line) for line in jhang("ps", "--format=json", sandbox=box).stdout.splitlines()]
            self.assertEqual([(jvm["pid"], jvm["user"], jvm["jvm_version"]) for jvm in listed], [(pid, "root", rows[0][4]) for pid in pids])
            self.assertEqual(sorted(map(int, complete("dump", "", sandbox=box))), pids)

            for option, wanted in (("--all-jvms", pids), ("--unit=shop", pids[:1]), ("--unit=sh*.service", pids[:1])):
                result = jhang("--format=json", "--window=0", option, sandbox=box)
                self.assertEqual([json.loads(line)["process"]["pid"] for line in result.stdout.splitlines()], wanted)
                self.assertEqual(result.returncode, 4)
            result = jhang("--unit=sho", sandbox=box)
            self.assertEqual(result.returncode, 1)
            self.assertIn("no JVM runs in unit 'sho'", result.stderr)
