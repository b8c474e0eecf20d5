"""That many threads compute in compiled code, and compete for the CPUs."""

from live import lacks_stacks, thread_dumpers
from timing import bench_scenario, race

PACKAGES = ["jattach"]
SIZES = [20, 200]


def fault_in(dump, size):
    return lacks_stacks(dump, r"worker-\d+", r"(?s)Main\.lambda\$main.*Thread\.run\(", size)


def measure(size, args):
    with bench_scenario("busy").start(args.jdk, [size]) as jvm:
        return race(thread_dumpers(args.jdk, jvm, lambda dump: fault_in(dump, size)), args.runs, heartbeat=jvm)
