"""Threads that are blocked deep inside a C++ library. The size is the number of its units."""

import json
import random
import re
import sys
from pathlib import Path

from common import BENCH
from support import JHANG, Scenario
from support.scenario import cached_build, compile_native
from timing import Tool, race

PACKAGES = ["g++", "binutils", "elfutils", "gdb"]
SIZES = [40, 400]

ENGINE = BENCH / "engine"
THREADS = 16
UNITS_ON_ROUTE = 10
STAGES = 3

# To number copies of one object file takes far less time than to compile each unit.
LINK = """
import subprocess, sys
from pathlib import Path
entry, model, count = sys.argv[1], Path(sys.argv[2]).read_bytes(), int(sys.argv[3])
units = [Path(f"{number}.o") for number in range(count)]
for number, unit in enumerate(units):
    unit.write_bytes(model.replace(b"unitXXXX", b"unit%04d" % number))
subprocess.run(["g++", "-shared", "-fuse-ld=gold", entry, *units, "-o", "libengine.so"], check=True)
for unit in units:
    unit.unlink()
"""
# As Debian ships a library: stripped, with its DWARF compressed in a file of its own.
SPLIT = """
objcopy --only-keep-debug --compress-debug-sections "$0" libengine.debug
objcopy --strip-unneeded --add-gnu-debuglink=libengine.debug "$0" libengine.so
"""


def build_libraries(units):
    flags = ["-c", "-std=c++17"]
    objects = [compile_native(ENGINE / f"{name}.cc", f"{name}.o", flags, "g++") for name in ("entry", "unit")]
    link = [sys.executable, "-c", LINK, *objects, str(units)]
    whole = cached_build((LINK, units), objects, link) / "libengine.so"
    split = ["sh", "-ec", SPLIT, whole]
    return {"inside": whole, "compressed": cached_build(split, [], split) / "libengine.so"}


def expected_frames(route):
    """The function and the line of each frame in the units, innermost first."""
    source = (ENGINE / "unit.cc").read_text().splitlines()
    lines = {line.partition("// @")[2]: number for number, line in enumerate(source, 1)}
    for unit in reversed(route):
        for stage in range(STAGES):
            scope = f"unit{unit:04}::Stage<{stage}>"
            yield f"{scope}::pass(char const*)", lines["deeper" if stage else "onward"]
            yield f"{scope}::run(char const*)", lines["run"]


def wrong_stack(output, routes):
    threads = {thread["name"]: thread for thread in json.loads(output)["threads"]}
    for number, route in enumerate(routes):
        frames = threads[f"worker-{number}"]["frames"]
        found = [(frame["function"], frame["line"]) for frame in frames if frame.get("file") == "unit.cc"]
        if found != list(expected_frames(route)):
            return f"worker-{number} has the frames {found}"
    return None


def missing_lines(output):
    found, expected = len(re.findall(r"\bunit\.cc:\d+", output)), THREADS * UNITS_ON_ROUTE * STAGES * 2
    return None if found == expected else f"{found} of {expected} frames in the units have a line"


def measure(size, args):
    choice = random.Random(0)
    routes = [choice.sample(range(size), UNITS_ON_ROUTE) for _ in range(THREADS)]
    for layout, library in build_libraries(size).items():
        arguments = [library, *(",".join(map(str, route)) for route in routes)]
        with Scenario(ENGINE).start(args.jdk, arguments) as jvm:
            gdb = ["gdb", "-nx", "-batch", "-p", jvm.pid, "-ex", "set print frame-arguments presence"]
            tools = [
                Tool("jhang", [JHANG, "dump", "--window=0", "--format=json", jvm.pid],
                     lambda output: wrong_stack(output, routes)),
                Tool("eu-stack", ["eu-stack", "--source", "--inlines", "-p", jvm.pid], missing_lines),
                Tool("gdb", [*gdb, "-ex", "thread apply all -c bt"], missing_lines),
            ]
            file_mib = sum(path.stat().st_size for path in Path(library).parent.iterdir()) / 2**20
            yield from race(tools, args.runs, dwarf=layout, library_mib=file_mib)
