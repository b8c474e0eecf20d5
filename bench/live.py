"""The tools that dump a running JVM, and the check that a dump is whole."""

import re

from support import JHANG
from timing import Tool


def lacks_stacks(dump, name, outermost, count):
    """Unless `count` threads with that name have stacks that reach that frame, says so. Both are patterns."""
    threads = (block for block in dump.split("\n\n") if re.match(rf'(#\d+ )?"{name}"', block))
    found = sum(bool(re.search(outermost, thread)) for thread in threads)
    return f"{found} of {count} threads have whole stacks" if found < count else None


def jhang_dump(jvm, fault):
    """In jstack's format every thread is printed in full, as the peers do."""
    return Tool("jhang", [JHANG, "dump", "--window=0", "--format=jstack", jvm.pid], fault)


def thread_dumpers(jdk, jvm, fault):
    """jattach asks the JVM for the same dump as jstack does, and starts no second JVM for that."""
    return [
        jhang_dump(jvm, fault),
        Tool("jstack", [jdk.tool("jstack"), jvm.pid], fault),
        Tool("jattach", ["jattach", jvm.pid, "threaddump"], fault),
    ]
