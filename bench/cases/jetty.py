"""Jetty with HikariCP and PostgreSQL, under the load of that many connections."""

import contextlib
from pathlib import Path

from live import lacks_stacks, thread_dumpers
from servers import JETTY_PACKAGES, start_loaded_jetty
from timing import race

PACKAGES = ["jattach", *JETTY_PACKAGES]
SIZES = [30, 300]


def measure(size, args):
    with contextlib.ExitStack() as stack:
        jvm = start_loaded_jetty(stack, args.jdk, size, "heartbeat")
        # Jetty ends a worker only after a minute without work.
        workers = sum(name.read_text().startswith("qtp") for name in Path(f"/proc/{jvm.pid}/task").glob("*/comm"))
        tools = thread_dumpers(args.jdk, jvm, lambda dump: lacks_stacks(dump, "qtp.*", r"Thread\.run\(", workers))
        return race(tools, args.runs, heartbeat=jvm)
