"""Takes thread dumps of a running JVM with the JDK's own tools and with debuggers, and explains them."""

import json
import signal
import time

from .java import default_jdk
from .process import jhang, run, scratch_folder, wait_until
from .scenario import QUICK_JAVAC, cached_build
from .settings import PROGRAMS


def tool_output(jdk, tool, *arguments):
    return run(jdk.tool(tool), *QUICK_JAVAC, "-J-Dfile.encoding=UTF-8", *arguments, check=True, timeout=300).stdout


def jstack(jvm, jdk, *options):
    return tool_output(jdk, "jstack", *options, jvm.pid)


def jstack_history(jvm, jdk, count):
    """Far enough apart to show a stall, even by a clock that counts whole seconds."""
    dumps = [jstack(jvm, jdk, "-l")]
    for _ in range(count - 1):
        time.sleep(1.1)
        dumps.append(jstack(jvm, jdk, "-l"))
    return dumps


def sigquit(jvm):
    jvm.send_signal(signal.SIGQUIT)
    wait_until(lambda: "\nHeap" in jvm.stdout().partition("JNI global")[2], "the end of the dump")
    return jvm.stdout()


def dump_to_file(jvm, jdk, form):
    with scratch_folder() as folder:
        tool_output(jdk, "jcmd", jvm.pid, "Thread.dump_to_file", f"-format={form}", folder / "dump")
        return (folder / "dump").read_text()


def bean_dumps(jvm):
    """By layout: mxbean, actuator-text and actuator-json."""
    jdk, source = default_jdk(), PROGRAMS / "BeanDumps.java"
    command = [jdk.tool("javac"), *QUICK_JAVAC, "-d", ".", source]
    classes = cached_build(command, [source], command)
    with scratch_folder() as folder:
        run(jdk.tool("java"), "-XX:TieredStopAtLevel=1", "-cp", classes, "BeanDumps", jvm.pid, folder, check=True)
        return {path.name: path.read_text() for path in folder.iterdir()}


def java_dumps(jvm, jdk):
    """One in each format that this JDK has, by name."""
    dumps = {
        "sigquit": sigquit(jvm),
        "jstack": jstack(jvm, jdk),
        "jcmd -l": tool_output(jdk, "jcmd", jvm.pid, "Thread.print", "-l"),
    }
    if jdk.major >= 21:
        dumps |= {f"dump_to_file {form}": dump_to_file(jvm, jdk, form) for form in ("plain", "json")}
    return dumps | bean_dumps(jvm)


def native_dumps(pid):
    def gdb(*settings):
        commands = [word for command in (*settings, "thread apply all bt") for word in ("-ex", command)]
        return run("gdb", "-q", "-batch", "-nx", "-iex", "set debuginfod enabled off", "-p", pid, *commands).stdout

    return {
        "gdb": gdb(),
        "gdb on a narrow terminal": gdb("set width 80"),
        "eu-stack": run("eu-stack", "-p", pid).stdout,
        "eu-stack -v": run("eu-stack", "-v", "-p", pid).stdout,
    }


def run_explain(*contents, options=("--format=json",)):
    """Each of the contents, text or bytes, becomes a file."""
    with scratch_folder() as folder:
        paths = [folder / f"dump-{number}" for number in range(len(contents))]
        for path, content in zip(paths, contents):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return jhang("explain", *options, *paths)


def explain_all(*contents):
    result = run_explain(*contents)
    assert result.returncode in (0, 3, 4) and not result.stderr, f"status {result.returncode}: {result.stderr}"
    return [json.loads(line) for line in result.stdout.split("\n") if line]


def explain(*contents):
    reports = explain_all(*contents)
    assert len(reports) == 1, f"{len(reports)} reports"
    return reports[0]


def names_of(report, tids):
    names = {thread["tid"]: thread["name"] for thread in report["threads"]}
    return [names[tid] for tid in tids]


def verdict(report):
    """The kind of each finding, its threads and those that it blocks."""
    return sorted(
        (finding["kind"], *(sorted(names_of(report, finding.get(key, []))) for key in ("threads", "blocked")))
        for finding in report["findings"]
    )


def notes(report, cause):
    """The threads of each note with that cause."""
    return [names_of(report, note["threads"]) for note in report.get("notes", []) if note["cause"] == cause]


def warnings(report):
    return "\n".join(report["capture"]["warnings"])
