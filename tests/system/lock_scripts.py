"""Lock programs, and their scripts for the interpreter in tests/programs/lock-programs."""

import dataclasses

JAVA_EXCLUSIVE = ["lock", "fair-lock"]
JAVA_READ_WRITE = ["read-write", "fair-read-write"]
MUTEXES = ["mutex", "recursive-mutex", "errorcheck-mutex", "robust-mutex", "pi-mutex"]
READ_WRITE = [*JAVA_READ_WRITE, "rwlock"]

# A staged wait is cancelled long before this.
HOUR_MS = 3600 * 1000


@dataclasses.dataclass(frozen=True)
class Request:
    target: str  # a lock, a future, or a thread to join
    mode: str  # read or write
    patience: str  # untimed, timed or try
    timeout_ms: int = HOUR_MS

    def __str__(self):
        timeout = f":{self.timeout_ms}" if self.patience == "timed" else ""
        return f"{self.target}:{self.mode}:{self.patience}{timeout}"


@dataclasses.dataclass
class Actor:
    """A thread that takes its holds, and then makes a request, ends without unlocking, or sleeps."""

    name: str
    holds: dict  # lock: mode
    request: Request = None
    ends: bool = False

    def __str__(self):
        steps = [f"hold:{lock}:{mode}" for lock, mode in self.holds.items()]
        if self.request:
            steps.append(f"request:{self.request}")
        else:
            steps.append("end" if self.ends else "sleep")
        return " ".join(["actor", self.name, *steps])


@dataclasses.dataclass
class Program:
    """A staged program has actors, in the order of their requests. A churning one has rounds."""

    locks: dict  # name: kind
    actors: list = ()
    rounds: list = ()  # (thread, steps)

    def script(self):
        lines = [f"lock {name} {kind}" for name, kind in self.locks.items()]
        lines += map(str, self.actors)
        lines += (" ".join(["round", thread, *steps]) for thread, steps in self.rounds)
        return "\n".join(lines)
