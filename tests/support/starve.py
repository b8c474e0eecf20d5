"""Keeps a process short of CPU.

    with Scenario(name).start(prefix=STARVABLE) as jvm, starved(jvm.pid):
        report = dump(jvm.pid)
"""

import contextlib
import os
import signal
from pathlib import Path

from .process import descendants, wait_until
from .scenario import compile_native, thread_states
from .settings import PROGRAMS

LOOPS = 6
LOOP_NAME = "starving-loop"
NICE = 15

# With sched_autogroup, priorities count only within a session, and no process can join another's.
# So the target is started through this prefix, which leaves stopped loops beside it.
STARVABLE = ["sh", "-c", f"""
    for _ in $(seq {LOOPS}); do
        setpriv --pdeathsig KILL nice -n {NICE} sh -c 'kill -STOP $$; while :; do :; done' {LOOP_NAME} &
    done
    exec "$@"
""", "sh"]


def stopped_loops(pid):
    """The loops, once all of them are stopped."""
    loops = []
    for child in descendants(pid)[1:]:
        with contextlib.suppress(OSError):
            is_loop = Path(f"/proc/{child}/cmdline").read_bytes().endswith(f"{LOOP_NAME}\0".encode())
            if is_loop and thread_states(child) == ["T"]:
                loops.append(child)
    return loops if len(loops) == LOOPS else []


def schedule(pid, cpus, policy):
    """Applies to every thread. A new one inherits from its parent, so this goes on until a pass changes none."""
    changed = True
    while changed:
        changed = False
        for task in Path(f"/proc/{pid}/task").glob("*"):
            tid = int(task.name)
            # Only root may take a thread out of SCHED_IDLE.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.sched_setaffinity(tid, cpus)
                if os.sched_getscheduler(tid) != policy:
                    os.sched_setscheduler(tid, policy, os.sched_param(0))
                    changed = True


def set_session_nice(pid, nice):
    """Spares the other sessions, where the kernel has autogroups and allows it."""
    with contextlib.suppress(OSError):
        Path(f"/proc/{pid}/autogroup").write_text(str(nice))


@contextlib.contextmanager
def starved(pid):
    """Runs a process that was started through STARVABLE at SCHED_IDLE, on one CPU with the busy loops."""
    loops = wait_until(lambda: stopped_loops(pid), "the loops that STARVABLE starts", interval=0.005)
    cpus = os.sched_getaffinity(pid)
    one_cpu = {max(cpus)}
    try:
        set_session_nice(pid, NICE)
        schedule(pid, one_cpu, os.SCHED_IDLE)
        for loop in loops:
            os.sched_setaffinity(loop, one_cpu)
            os.kill(loop, signal.SIGCONT)
        yield
    finally:
        for loop in loops:
            with contextlib.suppress(ProcessLookupError):
                os.kill(loop, signal.SIGSTOP)
        set_session_nice(pid, 0)
        schedule(pid, cpus, os.SCHED_OTHER)


def held_up():
    """The environment of a jhang that keeps losing the CPU between two reads of its target."""
    return {"LD_PRELOAD": str(compile_native(PROGRAMS / "slow-reads.c", "slow-reads.so", ["-shared"]))}
