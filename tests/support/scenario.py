"""Builds and starts the JVMs in tests/scenarios. docs/testing.md describes a scenario's files."""

import contextlib
import fcntl
import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from .java import default_jdk
from .process import background, descendants, scratch_folder, stat_fields
from .settings import CACHE, ROOT, SUPPORT

SCENARIOS = ROOT / "tests/scenarios"
COMMON = SCENARIOS / "common"
CFLAGS = "-O2 -g -fPIC -pthread -D_GNU_SOURCE -fomit-frame-pointer -fno-optimize-sibling-calls".split()
# Where there is no compiler, this folder has each scenario as it was installed elsewhere.
PREBUILT = os.environ.get("JHANG_PREBUILT")
QUICK_JAVAC = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-XX:-UsePerfData"]


def cache_folder(key, inputs):
    digest = hashlib.sha256(repr(key).encode() + b"".join(path.read_bytes() for path in inputs))
    (CACHE / "builds").mkdir(parents=True, exist_ok=True)
    return CACHE / "builds" / digest.hexdigest()[:20]


@contextlib.contextmanager
def locked(folder):
    with open(folder.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached_build(key, inputs, command):
    """Runs the command in an empty folder, once for this key and these files, and returns that folder."""
    folder = cache_folder(key, inputs)
    with locked(folder):
        if not folder.exists():
            unfinished = folder.with_suffix(".part")
            unfinished.mkdir(exist_ok=True)
            subprocess.run(command, cwd=unfinished, check=True)
            unfinished.rename(folder)
    return folder


def compile_native(source, output, flags, compiler=None, link=(), target=None):
    """Returns the path of the compiled file."""
    include = default_jdk().include
    command = [compiler or ("g++" if source.suffix == ".cpp" else "gcc"), *CFLAGS, *flags]
    if target:
        command[:1] = [compiler, f"--target={target}"] if "clang" in command[0] else [f"{target}-{command[0]}"]
    command += [*(f"-I{folder}" for folder in (COMMON, include, include / "linux")), source, "-o", output, *link]
    return cached_build(command, [source, *sorted(COMMON.glob("*.h"))], command) / output


def compile_rust(source, output, flags=(), compiler="rustc"):
    command = [compiler, "--edition=2021", "-O", "-g", *flags, source, "-o", output]
    return cached_build(command, [source], command) / output


def python_environment(version):
    """What a program needs to load that version of CPython."""
    home = subprocess.run([SUPPORT / "python", version], stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    library = f"libpython{version}.so.1.0"
    return {"PYTHONHOME": home, "LIBPYTHON": library if home == "/usr" else f"{home}/lib/{library}"}


def thread_states(pid):
    states = []
    for stat in Path(f"/proc/{pid}/task").glob("*/stat"):
        with contextlib.suppress(OSError, IndexError):
            states.append(stat_fields(pid, stat.parent.name)[0].decode())
    return states


def find_jvm(pid):
    for candidate in descendants(pid):
        with contextlib.suppress(OSError):
            if b"libjvm.so" in Path(f"/proc/{candidate}/maps").read_bytes():
                return candidate
    return pid


class Scenario:
    def __init__(self, name, **overrides):
        """`name` is a folder in tests/scenarios, or any other by its absolute path. `overrides` replace keys."""
        folder = SCENARIOS / name
        own = json.loads((folder / "expect.json").read_text())
        model = Scenario(own["like"]) if "like" in own else None
        self.name = folder.name
        self.expect = {**(model.expect if model else {}), **own, **overrides}
        inherited = model.files if model else {"Main.java": COMMON / "Main.java"}
        self.files = {**inherited, **{path.name: path for path in sorted(folder.iterdir())}}

    def runs_on(self, jdk):
        lowest, highest = self.expect.get("jdk", (0, 999))
        return lowest <= jdk.major <= highest

    def sources(self, *suffixes):
        return [path for path in self.files.values() if path.suffix in suffixes]

    def marked_line(self, mark):
        """The file name and line number of the comment `// @mark`."""
        for source in self.sources(".java", ".c", ".cpp"):
            for number, line in enumerate(source.read_text().splitlines(), 1):
                if re.search(rf"// @{mark}\b", line):
                    return source.name, number
        raise KeyError(f"{self.name}: no line is marked @{mark}")

    def classpath(self):
        return ":".join([".", *self.expect.get("classpath", [])])

    def java_build(self, jdk):
        """Its key in the cache, its sources and javac's arguments.

        It is compiled for the lowest JDK that it runs on, so that one build serves them all.
        """
        release = max(8, self.expect.get("jdk", [8])[0])
        sources = [COMMON / "Scene.java", *self.sources(".java")]
        arguments = ["-g", "-nowarn", "-Xlint:-options", "-encoding", "UTF-8"]
        arguments += ["--release", str(release)] if jdk.major > 8 else []
        return (release, self.classpath()), sources, [*arguments, "-cp", self.classpath(), *sources]

    def build_classes(self, jdk):
        key, sources, arguments = self.java_build(jdk)
        return cached_build(key, sources, [jdk.tool("javac"), *QUICK_JAVAC, "-d", ".", *arguments])

    def install(self, folder, jdk=None, target=None):
        """Puts the classes and libraries into a folder. `target`, such as aarch64-linux-gnu, names another CPU."""
        if PREBUILT:
            shutil.copytree(Path(PREBUILT, self.name), folder, dirs_exist_ok=True)
            return
        for path in self.build_classes(jdk or default_jdk()).iterdir():
            shutil.copy(path, folder)
        flags = ["-shared", *self.expect.get("cflags", [])]
        compiler, link = self.expect.get("compiler"), self.expect.get("link", [])
        for source in self.sources(".c", ".cpp"):
            shutil.copy(compile_native(source, f"lib{source.stem}.so", flags, compiler, link, target), folder)
        for source in self.sources(".rs"):
            shutil.copy(compile_rust(source, f"lib{source.stem}.so", ["--crate-type=cdylib"]), folder)

    def command(self, jdk, java_flags=(), arguments=()):
        """What starts it, in the folder that it was installed into."""
        launch = [self.files["launch"]] if "launch" in self.files else []
        flags = ["-Xmx256m", "-Djava.library.path=.", *self.expect.get("java_flags", []), *java_flags]
        java = [jdk.tool("java"), *flags, "-cp", self.classpath()]
        return [*launch, *java, "Main", *self.expect.get("arguments", []), *arguments]

    def settle(self, pid):
        """Gives the JVM a second of its own: time in which it waits for a CPU does not count."""
        deadline = time.monotonic() + (2 if self.expect.get("busy") else 10)
        quiet_looks = 0
        while quiet_looks < 20 and time.monotonic() < deadline:
            time.sleep(0.05)
            quiet_looks += "R" not in thread_states(pid)

    @contextlib.contextmanager
    def start(self, jdk=None, arguments=(), java_flags=(), prefix=(), env=None, sandbox=None, settle=True):
        """Yields the JVM, in its final state, as a Process with `pid` and `folder`, its working directory.

        `prefix` is a command that the JVM is started through, such as setpriv.
        """
        jdk = jdk or default_jdk()
        with scratch_folder() as folder:
            self.install(folder, jdk)
            os.chmod(folder, 0o1777)
            argv = [*prefix, *self.command(jdk, java_flags, arguments)]
            python = python_environment(self.expect["python"]) if "python" in self.expect else {}
            env = {**python, **self.expect.get("env", {}), **(env or {})}
            with background(*argv, cwd=folder, env=env, sandbox=sandbox) as jvm:
                jvm.wait_for("READY", timeout=180)
                jvm.pid, jvm.folder = find_jvm(jvm.pid), folder
                if settle:
                    self.settle(jvm.pid)
                yield jvm


def scenarios():
    return [Scenario(path.parent.name) for path in sorted(SCENARIOS.glob("*/expect.json"))]


def compile_all_classes():
    """Fills the cache from one JVM, at a tenth of the cost of a javac for each. A failure is left for its test."""
    jdk, missing = default_jdk(), {}
    for scenario in filter(lambda scenario: scenario.runs_on(jdk), scenarios()):
        key, sources, arguments = scenario.java_build(jdk)
        if not (folder := cache_folder(key, sources)).exists():
            missing[folder] = arguments
    if not missing:
        return
    with tempfile.TemporaryDirectory(dir=CACHE) as unfinished:
        command = [jdk.tool("java"), *(flag.removeprefix("-J") for flag in QUICK_JAVAC), SUPPORT / "CompileMany.java"]
        for folder, arguments in missing.items():
            Path(unfinished, folder.name).mkdir()
            command += ["-d", folder.name, *arguments, ";"]
        statuses = subprocess.run(command, cwd=unfinished, capture_output=True, text=True).stdout.split()
        for folder, status in zip(missing, statuses):
            if status == "0":
                with locked(folder):
                    if not folder.exists():
                        Path(unfinished, folder.name).rename(folder)
