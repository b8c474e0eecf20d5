"""Compares jhang's report on a lock program with the oracle."""


def threads_in(report, kinds, keys):
    """The names that findings of these kinds list under these keys."""
    names = {thread["tid"]: thread["name"] for thread in report["threads"]}
    findings = [finding for finding in report["findings"] if finding["kind"] in kinds]
    return {names.get(tid, str(tid)) for finding in findings for key in keys for tid in finding.get(key, [])}


def false_claims(oracle, report):
    kinds = {finding["kind"] for finding in report["findings"]}
    culprits = {"deadlock": oracle.on_endless_cycles(), "abandoned": oracle.behind_ended_owners(), "crash": set()}
    for kind, threads in culprits.items():
        named = threads_in(report, [kind], ["threads"])
        if kind in kinds and kind not in oracle.grave_kinds():
            yield f"false {kind}", named
        elif named - threads:
            yield f"wrong thread in {kind}", named - threads


def omissions(oracle, report):
    # A thread with several owners is listed under only one of them, so a cycle may count as blocked by another.
    listed = threads_in(report, ["deadlock", "abandoned"], ["threads", "blocked"])
    for cycle in sorted(oracle.cycles, key=sorted):
        if threads_in(report, ["deadlock"], ["threads", "blocked"]).isdisjoint(cycle):
            yield "missed deadlock", cycle
        elif cycle - listed:
            yield "thread left out of deadlock", cycle - listed
    if missed := oracle.orphans - threads_in(report, ["abandoned"], ["threads", "blocked"]):
        yield "missed abandoned", missed
    if oracle.verdict() == "stall" and threads_in(report, ["stall"], ["threads", "blocked"]).isdisjoint(oracle.stuck):
        yield "missed stall", oracle.stuck


def verdict_faults(oracle, report):
    """Yields (sort of fault, details) for each way in which the report contradicts the oracle."""
    said = "; ".join(f"{finding['kind']}: {finding['summary']}" for finding in report["findings"]) or "no findings"
    for sort, threads in [*false_claims(oracle, report), *omissions(oracle, report)]:
        yield sort, f"{sorted(threads)}; jhang said {said}"
