"""A saved dump of that many megabytes in jstack's format, with 400 different stacks and one deadlock."""

import itertools
import json
import random
import re
import sys

from common import BENCH
from support import JHANG, jhang, scratch_folder
from timing import Tool, race

PACKAGES = ["mawk"]
SIZES = [10, 100]

BANNER = "2025-09-16 10:00:00\nFull thread dump OpenJDK 64-Bit Server VM (17.0.15+6 mixed mode, sharing):\n\n"
END = '"VM Thread" os_prio=0 cpu=9.00ms elapsed=600.00s tid=0x00007f0000000010 nid=0x10 runnable\n\n'
END += "JNI global refs: 9\n"
PARK = [
    "at jdk.internal.misc.Unsafe.park(java.base@17.0.15/Native Method)",
    "- parking to wait for  <{own}> (a java.util.concurrent.CompletableFuture$Signaller)",
    "at java.util.concurrent.locks.LockSupport.park(java.base@17.0.15/LockSupport.java:211)",
    "at java.util.concurrent.CompletableFuture.get(java.base@17.0.15/CompletableFuture.java:2072)",
]
READ = [
    "at sun.nio.ch.SocketDispatcher.read0(java.base@17.0.15/Native Method)",
    "at java.io.BufferedInputStream.read(java.base@17.0.15/BufferedInputStream.java:343)",
    "- locked <{own}> (a java.io.BufferedInputStream)",
]
SLEEP = ["at java.lang.Thread.sleep(java.base@17.0.15/Native Method)"]
ENTER = [
    "at com.example.shop.Ledger.post(Ledger.java:41)",
    "- waiting to lock <{other}> (a com.example.shop.Account)",
    "- locked <{own}> (a com.example.shop.Account)",
]
WAITS = [("WAITING (parking)", PARK), ("RUNNABLE", READ), ("TIMED_WAITING (sleeping)", SLEEP)]


def frames(chance, package, count):
    def frame():
        name = chance.choice(["Order", "Invoice", "Session", "Request", "Security", "Transaction"])
        name += chance.choice(["Interceptor", "Filter", "Repository", "Dispatcher", "Service"])
        method = chance.choice(["invoke", "doFilter", "execute", "handleRequest", "proceed"])
        return f"at {package}.{name}.{method}({name}.java:{chance.randrange(1, 900)})"

    return [frame() for _ in range(count)]


def thread_text(number, state, lines, other=0):
    header = f'"worker-{number}" #{number + 20} prio=5 os_prio=0 cpu={number % 977}.25ms elapsed=600.00s '
    header += f"tid={0x7F0000001000 + number * 0x800:#018x} nid={number + 100:#x} waiting on condition"
    header += "  [0x00007f1000000000]"
    own, other = (f"{0x600000000 + 64 * each:#018x}" for each in (number, other))
    stack = "".join(f"\t{line}\n" for line in lines).format(own=own, other=other)
    return f"{header}\n   java.lang.Thread.State: {state}\n{stack}\n"


def write_dump(path, megabytes):
    """Returns how many frames each worker has."""
    chance = random.Random(1)
    outer = frames(chance, "org.example.container.web", 30)
    outer.append("at java.lang.Thread.run(java.base@17.0.15/Thread.java:840)")
    stacks = []
    for state, inner in itertools.islice(itertools.cycle(WAITS), 400):
        stacks.append((state, inner + frames(chance, "com.example.shop.backend", chance.randrange(5, 50)) + outer))
    depths = []
    with open(path, "w") as file:
        written = file.write(BANNER)
        while written < megabytes * 1e6:
            number = len(depths)
            state, lines = ("BLOCKED (on object monitor)", ENTER + outer) if number < 2 else chance.choice(stacks)
            written += file.write(thread_text(number, state, lines, other=1 - number))
            depths.append(sum(line.startswith("at ") for line in lines))
        file.write(END)
    return depths


def check_every_frame(path, depths):
    """The text that is timed folds equal stacks, so this reads the JSON once."""
    threads = json.loads(jhang("explain", "--format=json", path, timeout=None).stdout)["threads"]
    found = {thread["name"]: len(thread["frames"]) for thread in threads}
    if any(found.get(f"worker-{number}") != depth for number, depth in enumerate(depths)):
        sys.exit("jhang has lost a thread or a frame")


def measure(size, args):
    with scratch_folder() as folder:
        path = folder / "threads.txt"
        depths = write_dump(path, size)
        check_every_frame(path, depths)

        def fault_in(output):
            groups = re.findall(r'^(?:(\d+) threads |"worker-\d+" \()', output, re.M)
            if sum(int(count or 1) for count in groups) < len(depths):
                return "it lacks threads"
            return None if "DEADLOCK" in output else "it lacks the deadlock"

        tools = [
            Tool("jhang", [JHANG, "explain", path], fault_in),
            Tool("awk", ["mawk", "-f", BENCH / "group-stacks.awk", path], fault_in),
        ]
        return race(tools, args.runs)
