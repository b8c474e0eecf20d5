"""The jobs that a plain scripts/test leaves to --all, so that it takes under ten minutes on two cores."""

import re

SLOW = [
    # Other platforms, packages and a browser, which download or build much.
    r"(engines|gvisor|jdk_releases|kubernetes|libcs|packaging|html)\.",
    # Long proofs. They burn CPU, and so run one after another.
    r"(growth|holders|lock_programs|short_of_cpu|running_threads\.Transfers|no_harm\.SelfCheckingWithPtrace)\.",
    # Every scenario is dumped. These run them again in other ways.
    r"scenarios\.NoLibcSymbols\.",
    r"scenarios\.Watch\.(crash|foreign|native_(?!mutex))",
    r"sanitized\.scenarios\.(?!Dump\.mixed)",
]


def is_slow(job):
    name = job.names[0]
    return any(re.match(pattern, name) for pattern in SLOW) or (job.busy and name.startswith("scenarios.Watch."))
