"""Compares jhang's Java frames with those in the JVM's own thread dump."""

import re

from .process import run


def plain_name(function):
    """Drops the number that each tool adds, in its own way, to the name of a hidden class."""
    return re.sub(r"[/+.](0x[0-9a-f]+|\d+)(?=\.)", "", function)


def parse_thread_dump(text):
    """For each tid that has Java frames, their (function, file, line), innermost first."""
    stacks = {}
    for block in text.split("\n\n"):
        header = re.match(r'".* nid=(\w+)', block)
        # Up to JDK 17, jstack does not end the line about a lock whose object was optimised away.
        frames = re.findall(r"\tat (.*)\((?:.*/)?(.*?)(?::(\d+))?\)$", block, re.M)
        if header and frames:
            stacks[int(header[1], 0)] = [
                (plain_name(function), *((file, int(line)) if line else (None, None))) for function, file, line in frames
            ]
    return stacks


def jstack_frames(jdk, pid):
    return parse_thread_dump(run(jdk.tool("jstack"), pid, check=True).stdout)


def java_frames(thread):
    """The same for one thread of a report."""
    return [
        (plain_name(frame["function"]), *((frame.get("file"), frame["line"]) if frame.get("line") else (None, None)))
        for frame in thread["frames"]
        if frame["kind"] == "java"
    ]
