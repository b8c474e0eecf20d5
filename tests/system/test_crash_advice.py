"""What jhang makes of real JVMs that die of common mistakes, and of their logs once those have travelled."""

import html
import json
import quopri
import textwrap
import unittest

from support import Scenario, default_jdk, dump, jdks, jhang, run, scratch_folder
from support.scenario import QUICK_JAVAC, cached_build, compile_native
from support.settings import PROGRAMS
from test_explain import SMALL_JVM, WITH_CORES, need_kernel_cores

SOURCES = PROGRAMS / "mishaps"
LOADING = "libmishaps.so failed while it was being loaded"
RELEASED = "released twice or used after its release"


def library(*flags):
    return compile_native(SOURCES / "mishaps.c", "libmishaps.so", ["-shared", "-fPIC", *flags])


def classes():
    jdk = default_jdk()
    command = [jdk.tool("javac"), *QUICK_JAVAC, "-nowarn", "-Xlint:-options", "-d", ".", SOURCES / "Mishaps.java"]
    command += ["--release", "8"] if jdk.major > 8 else []
    return cached_build(command, [SOURCES / "Mishaps.java"], command)


class MishapTest(unittest.TestCase):
    def setUp(self):
        self.folder = self.enterContext(scratch_folder())

    def run_java(self, prefix, arguments, jdk=None, flags=()):
        java = [(jdk or default_jdk()).tool("java"), *flags, "-cp", classes(), "Mishaps", *arguments]
        run(*prefix, *java, cwd=self.folder, errors="replace")

    def log_of(self, *arguments, jdk=None, flags=(), prefix=()):
        log = self.folder / "hs_err.log"
        log.unlink(missing_ok=True)
        self.run_java(["prlimit", "--core=0", *prefix], arguments, jdk, ["-Xmx32m", f"-XX:ErrorFile={log}", *flags])
        return log

    def explain(self, path):
        result = jhang("explain", "--format=json", path)
        self.assertEqual((result.returncode, result.stderr), (4, ""))
        return json.loads(result.stdout)

    def advice(self, path):
        return self.explain(path)["findings"][0]["advice"]

    def jdks_between(self, lowest, highest):
        chosen = [jdk for jdk in jdks() if lowest <= jdk.major <= highest]
        if not chosen:
            self.skipTest(f"needs a JDK from {lowest} to {highest}")
        return chosen


class Logs(MishapTest):
    def test_a_library_that_faults_while_it_is_loaded(self):
        for jdk in jdks():
            for macro, stage in {"FAULT_IN_CONSTRUCTOR": "a constructor", "FAULT_IN_ONLOAD": "JNI_OnLoad"}.items():
                with self.subTest(stage, jdk=jdk.major):
                    advice = self.advice(self.log_of("load", library(f"-D{macro}"), jdk=jdk))
                    self.assertIn(f"{LOADING}, in {stage}", advice)

    def test_an_object_that_is_destroyed_twice(self):
        for jdk in jdks():
            with self.subTest(jdk=jdk.major):
                advice = self.advice(self.log_of("close-twice", library("-s"), jdk=jdk))
                self.assertRegex(advice, f"{RELEASED}.*Mishaps.destroy, from Mishaps.closeTwice")

    def test_the_same_fault_in_another_function_is_no_release_and_no_load(self):
        self.assertNotRegex(self.advice(self.log_of("use-after-close", library())), "released|loaded")

    def test_a_jar_that_is_truncated_while_open(self):
        for jdk in self.jdks_between(8, 8):
            advice = self.advice(self.log_of("truncate-jar", jdk=jdk))
            self.assertIn("overwritten or truncated while the JVM had it open", advice)

    def test_another_fault_in_the_zip_library_blames_no_jar(self):
        opens = ["--add-opens=java.base/java.util.zip=ALL-UNNAMED"] if default_jdk().major > 8 else []
        self.assertNotIn("jar", self.advice(self.log_of("deflate", flags=opens)))

    def test_the_flag_that_is_advised_gets_past_a_compiler_crash(self):
        # With so few nodes the compiler gives up on any method of some size, and is told to crash then.
        flags = ["-Xcomp", "-XX:-TieredCompilation", "-XX:+UnlockDiagnosticVMOptions"]
        flags += ["-XX:+AbortVMOnCompilationFailure", "-XX:MaxNodeLimit=1000", "-XX:NodeLimitFudgeFactor=400"]
        flags += ["-XX:CompileCommand=compileonly,Mishaps::weigh"]
        for jdk in self.jdks_between(17, 99):
            with self.subTest(jdk=jdk.major):
                advice = self.advice(self.log_of("weigh", jdk=jdk, flags=flags))
                cure = advice.split("'")[1]
                self.assertEqual(cure, "-XX:CompileCommand=exclude,Mishaps::weigh")
                self.assertFalse(self.log_of("weigh", jdk=jdk, flags=[*flags, cure]).exists())

    def test_no_threads_left(self):
        preload = compile_native(SOURCES / "no-threads.c", "no-threads.so", ["-shared", "-fPIC"], link=["-ldl"])
        # Later ones exit without a log.
        for jdk in self.jdks_between(8, 17):
            with self.subTest(jdk=jdk.major):
                prefix = ["env", f"LD_PRELOAD={preload}"]
                log = self.log_of("start", jdk=jdk, flags=["-XX:+UseParallelGC"], prefix=prefix)
                self.assertRegex(self.advice(log), "^A thread could not be started.*ulimit -u.*pids.max.*TasksMax")


class CoresAndLiveCrashes(MishapTest):
    def advice_from_core(self, *arguments):
        need_kernel_cores()
        self.run_java(WITH_CORES, arguments, flags=SMALL_JVM)
        return self.advice(next(self.folder.glob("core*")))

    def test_a_constructor_that_aborts(self):
        advice = self.advice_from_core("load", library("-DABORT_IN_CONSTRUCTOR", "-s"))
        self.assertIn(f"{LOADING}, in a constructor", advice)

    def test_a_block_that_is_freed_twice(self):
        self.assertRegex(self.advice_from_core("dispose-twice", library()), f"{RELEASED}.*from Mishaps.disposeTwice")

    def test_a_constructor_that_aborts_and_sticks_in_its_handler(self):
        with Scenario("crash-in-constructor").start() as jvm:
            advice = dump(jvm.pid)["findings"][0]["advice"]
        self.assertRegex(advice, r"its message.*The library lib\S+ failed while it was being loaded")


def each_line(text, wrap):
    return "".join(f"{wrap(line)}\n" for line in text.splitlines())


def in_pieces(line, size=50):
    return [line[start:start + size] for start in range(0, len(line), size)]


def as_docker(line):
    return "\n".join(json.dumps({"log": piece, "stream": "stdout"}) for piece in in_pieces(f"{line}\n"))


def as_cri(line):
    *first, last = in_pieces(line) or [""]
    records = [f"P {piece}" for piece in first] + [f"F {last}"]
    return "\n".join(f"2026-12-25T09:30:00.1Z stdout {record}" for record in records)


def as_journal(text):
    records = enumerate(text.splitlines(), 1798191000000000)
    return [json.dumps({"__REALTIME_TIMESTAMP": str(time), "MESSAGE": line}) + "\n" for time, line in records]


def as_mail(text, width):
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    return each_line(text, lambda line: "\n".join(f"> {piece}" for piece in wrapper.wrap(line)))


class TravelledLogs(MishapTest):
    def explain_text(self, text):
        path = self.folder / "copy"
        path.write_text(text)
        report = self.explain(path)
        return report, "\n".join(report.pop("capture")["warnings"])

    def essence(self, report):
        return report["findings"], report["threads"], report["process"]

    def test_each_wrapping_gives_the_same_report(self):
        for jdk in jdks():
            log = self.log_of("close-twice", library(), jdk=jdk).read_text(errors="replace")
            wanted = self.essence(self.explain_text(log)[0])
            copies = {
                "docker": each_line(log, as_docker),
                "cri": each_line(log, as_cri),
                "journal": each_line(log, lambda line: json.dumps({"_PID": "1", "MESSAGE": line})),
                "journal with times": "".join(as_journal(log)),
                "journal, newest first": "".join(reversed(as_journal(log))),
                "one message": json.dumps({"level": "error", "message": log}),
                "escaped": html.escape(log),
                "page": "<!DOCTYPE html><body>" + each_line(html.escape(log), lambda line: f"<span>{line}</span><br>"),
                "quoted-printable": quopri.encodestring(log.encode()).decode(),
                **{f"mail {width}": as_mail(log, width) for width in (64, 72, 76, 100)},
            }
            for name, copy in copies.items():
                with self.subTest(name, jdk=jdk.major):
                    report, warnings = self.explain_text(copy)
                    self.assertEqual(self.essence(report), wanted)
                    self.assertEqual("wrapped" in warnings, name.startswith("mail"))

    def test_what_cannot_be_undone_is_named_with_its_cure(self):
        log = self.log_of("close-twice", library()).read_text(errors="replace")
        for copy, warning in (
            (each_line(log, lambda line: "\n".join(in_pieces(line, 80))), "middle of words.*original file"),
            (each_line(log, lambda line: json.dumps({"unusual": line})), "JSON.*jq -r"),
            ("\n".join(reversed(log.splitlines())), "newest first.*tac"),
        ):
            with self.subTest(warning):
                self.assertRegex(self.explain_text(copy)[1], warning)

    def test_an_entity_in_a_name_is_unescaped_as_often_as_it_was_escaped(self):
        log = self.log_of("close-twice", library()).read_text(errors="replace").replace('"main"', '"a &amp; b"')
        log = log.replace("&", "and").replace("andamp;", "&amp;")
        for copy in (log, html.escape(log)):
            self.assertEqual(self.explain_text(copy)[0]["threads"][0]["name"], "a &amp; b")
