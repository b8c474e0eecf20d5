"""Compares a report with a scenario's expect.json, and looks for harm done to a target."""

import contextlib
import fnmatch
import os
import re
import time
from pathlib import Path


def frame_label(frame):
    return frame.get("function") or f"{os.path.basename(frame.get('module') or '?')}+{frame.get('offset')}"


def thread_named(report, name):
    for thread in report["threads"]:
        if thread["name"] == name:
            return thread
    raise AssertionError(f"no thread named {name!r} among {[thread['name'] for thread in report['threads']]}")


def frame_faults(scenario, patterns, frames):
    def matches(frame, regex, place):
        where = os.path.basename(frame.get("file") or ""), frame.get("line")
        return re.search(regex, frame_label(frame)) and place in (None, where)

    remaining = iter(frames)
    for pattern in patterns:
        regex, _, mark = pattern.partition(" @")
        place = scenario.marked_line(mark) if mark else None
        if not any(matches(frame, regex, place) for frame in remaining):
            stack = [f"{frame_label(frame)}:{frame.get('line')}" for frame in frames[:24]]
            yield f"no frame {regex!r}{f' at {place}' if place else ''} in {stack}"
            return


def names_fit(patterns, names):
    """Exactly these names or, if one has a *, any number that match."""
    if not any("*" in pattern for pattern in patterns):
        return sorted(patterns) == sorted(names)
    matches = [fnmatch.filter(names, pattern) for pattern in patterns]
    return all(matches) and set().union(*matches) == set(names)


def finding_faults(wanted, findings, names):
    def named(tids):
        return sorted(names.get(tid, str(tid)) for tid in tids)

    found = [(finding["kind"], named(finding["threads"]), finding["summary"]) for finding in findings]
    if not wanted:
        if found:
            yield f"false alarm: {found}"
        return
    if len(found) != 1 or found[0][0] != wanted["kind"] or not names_fit(wanted["threads"], found[0][1]):
        yield f"wanted {wanted['kind']} of {wanted['threads']}, got {found}"
        return
    if missing := set(wanted.get("blocked", [])) - set(named(findings[0].get("blocked", []))):
        yield f"not listed as blocked: {sorted(missing)}"
    if not re.search(wanted.get("summary", ""), findings[0]["summary"]):
        yield f"the summary lacks {wanted['summary']!r}: {findings[0]['summary']}"
    if findings[0].get("cause") != wanted.get("cause"):
        yield f"the cause is {findings[0].get('cause')}, not {wanted.get('cause')}: {findings[0]['summary']}"
    leads = [lead["summary"] for lead in findings[0].get("leads", [])]
    if "leads" in wanted and not (len(leads) == len(wanted["leads"]) and all(map(re.search, wanted["leads"], leads))):
        yield f"the leads are {leads}, not like {wanted['leads']}"
    for key in ("progress", "signal", "code", "fault_address"):
        if key in wanted and findings[0].get(key) != wanted[key]:
            yield f"{key} is {findings[0].get(key)}, not {wanted[key]}"


def note_faults(wanted, notes, names):
    """`wanted` maps a cause to what one of its notes says, or to None if there must be none."""
    for cause, note in wanted.items():
        found = [([names[tid] for tid in n["threads"]], n["summary"]) for n in notes if n["cause"] == cause]
        if note is None and found:
            yield f"a false note {cause}: {found}"
        if note and not any(
            names_fit(note["threads"], threads) and re.search(note.get("summary", ""), summary)
            for threads, summary in found
        ):
            yield f"wanted a note {cause} like {note}, got {found}"


def thread_faults(scenario, wanted, thread, names):
    wait = thread.get("wait") or {}
    seen = {
        "wait": wait.get("kind"),
        "owner": names.get(wait.get("owner")),
        "inferred": wait.get("inferred", False),
        "timed": wait.get("timed", False),
        "virtual_thread": thread.get("virtual_thread"),
        "pool": thread.get("pool"),
    }
    for key, value in seen.items():
        if key in wanted and value != wanted[key]:
            yield f"{key} is {value}, not {wanted[key]}"
    for key in "object", "detail":
        if key in wanted and not re.search(wanted[key], wait.get(key) or ""):
            yield f"{key} is {wait.get(key)!r}, not {wanted[key]!r}"
    yield from frame_faults(scenario, wanted.get("frames", []), thread["frames"])


def report_faults(scenario, report):
    """A list of the ways in which the report differs from what the scenario expects."""
    names = {thread["tid"]: thread["name"] for thread in report["threads"]}
    faults = list(finding_faults(scenario.expect["finding"], report["findings"], names))
    faults += note_faults(scenario.expect.get("notes", {}), report.get("notes", []), names)
    for name, wanted in scenario.expect.get("threads", {}).items():
        if name not in names.values():
            faults.append(f"no thread named {name!r}")
            continue
        faults += (f"{name}: {fault}" for fault in thread_faults(scenario, wanted, thread_named(report, name), names))
    warnings = report["capture"]["warnings"]
    if "warning" in scenario.expect and not any(re.search(scenario.expect["warning"], w) for w in warnings):
        faults.append(f"no warning {scenario.expect['warning']!r} in {warnings}")
    return faults


def held_threads(pid):
    """The threads that are stopped or traced."""
    held = []
    for status in Path(f"/proc/{pid}/task").glob("*/status"):
        with contextlib.suppress(OSError):
            if re.search(rb"^State:\s+[tT]|^TracerPid:\s+[1-9]", status.read_bytes(), re.M):
                held.append(int(status.parent.name))
    return held


def harm(target):
    """A list of the signs that a Process was harmed: it died, is held, or printed a line that starts HARMED."""
    time.sleep(0.2)  # an interrupted thread needs a moment to say so
    faults = [] if target.running() else [f"the target died: {target.stderr()[-500:]}"]
    faults += (f"thread {tid} was left stopped or traced" for tid in held_threads(target.pid))
    return faults + [line for line in target.stdout().splitlines() if line.startswith("HARMED")]
