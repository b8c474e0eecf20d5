"""That many virtual threads wait, with 1,024 different stacks."""

from live import jhang_dump, lacks_stacks
from support import Jdk
from timing import Tool, bench_scenario, race

PACKAGES = ["jattach"]
SIZES = [10_000, 100_000]


def measure(size, args):
    def fault_in(dump):
        return lacks_stacks(dump, r"request-\d+", r"Main\.serve\(", size)

    scenario = bench_scenario("virtual")
    jdk = args.jdk if scenario.runs_on(args.jdk) else Jdk(21)
    with scenario.start(jdk, [size]) as jvm:
        file = jvm.folder / "threads.txt"
        request = f"Thread.dump_to_file {file}"

        def fault_in_file(_output):
            dump = file.read_text()
            file.unlink()
            return fault_in(dump)

        tools = [
            jhang_dump(jvm, fault_in),
            Tool("jcmd", [jdk.tool("jcmd"), jvm.pid, request], fault_in_file),
            Tool("jattach", ["jattach", jvm.pid, "jcmd", request], fault_in_file),
        ]
        return race(tools, args.runs, heartbeat=jvm)
