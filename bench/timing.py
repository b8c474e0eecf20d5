"""Times commands that take turns at one job."""

import dataclasses
import os
import re
import statistics
import sys
import time
from pathlib import Path
from typing import Callable

from common import BENCH
from support import Scenario, run, scratch_folder, wait_until
from support.process import stat_fields


@dataclasses.dataclass
class Tool:
    """`fault` is given what the command printed, and says what is missing from it, if anything."""

    name: str
    command: list
    fault: Callable[[str], str | None] = lambda output: None


def bench_scenario(name):
    scenario = Scenario(BENCH / name)
    scenario.files["Heartbeat.java"] = BENCH / "Heartbeat.java"
    return scenario


def task_named(jvm, name):
    def matches():
        return [task for task in Path(f"/proc/{jvm.pid}/task").iterdir() if (task / "comm").read_text() == f"{name}\n"]

    return wait_until(matches, f"the thread {name}")[0]


def favour_heartbeat(jvm):
    """Real-time priority keeps the scheduler's own delays out of its gaps."""
    os.sched_setscheduler(int(task_named(jvm, "heartbeat").name), os.SCHED_FIFO, os.sched_param(1))


def cpu_seconds(pid):
    """With the children that it has reaped."""
    return sum(map(int, stat_fields(pid)[11:15])) / os.sysconf("SC_CLK_TCK")


def take_reading(jvm):
    def readings():
        return re.findall(r"^READING (\d+)\n", jvm.stdout(), re.M)

    before = len(readings())
    jvm.tell()
    return int(wait_until(lambda: readings()[before:], "a reading", interval=0.005)[0])


def time_once(tool, heartbeat=None):
    """Given a JVM that has a heartbeat, it also measures that JVM's longest pause."""
    with scratch_folder() as folder, open(folder / "output", "wb") as output:
        if heartbeat:
            take_reading(heartbeat)
        start = time.monotonic()
        meter = ["time", "--quiet", "--format=%M", f"--output={folder}/peak"]
        result = run(*meter, *tool.command, stdout=output, timeout=None)
        figures = {"seconds": time.monotonic() - start}
        if result.returncode and not output.tell():
            sys.exit(f"{tool.name} failed: {result.stderr}")
        if heartbeat:
            time.sleep(0.02)  # let the heartbeat record a gap that has just ended
            figures["pause_ms"] = take_reading(heartbeat) / 1e6
        if fault := tool.fault((folder / "output").read_text(errors="replace")):
            sys.exit(f"{tool.name}'s output is incomplete: {fault}")
        return {**figures, "rss_mib": int((folder / "peak").read_text()) / 1024}


def medians(samples):
    return {key: statistics.median(sample[key] for sample in samples) for key in samples[0]}


def race(tools, runs, heartbeat=None, **labels):
    """Returns the labels and the median figures of each tool."""
    if heartbeat:
        favour_heartbeat(heartbeat)
    samples = {tool.name: [] for tool in tools}
    for _ in range(runs):
        for tool in tools:
            samples[tool.name].append(time_once(tool, heartbeat))
    return [{**labels, "tool": name, **medians(figures)} for name, figures in samples.items()]
