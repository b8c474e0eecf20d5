"""The harness for tests/system. docs/testing.md shows how a test uses it."""

from .checks import frame_label, harm, held_threads, report_faults, thread_named
from .java import Jdk, default_jdk, jdks
from .jstack import java_frames, jstack_frames
from .process import Sandbox, background, dump, jhang, run, scratch_folder, wait_until
from .scenario import Scenario, compile_native, compile_rust, scenarios, thread_states
from .settings import AS_NOBODY, JHANG, PROGRAMS, ROOT, SUPPORT, needs_root, rounds, seeded_random

__all__ = [
    "AS_NOBODY", "JHANG", "PROGRAMS", "ROOT", "SUPPORT", "Jdk", "Sandbox", "Scenario", "background",
    "compile_native", "compile_rust", "default_jdk", "dump", "frame_label", "harm", "held_threads", "java_frames",
    "jdks", "jhang", "jstack_frames", "needs_root", "report_faults", "rounds", "run", "scenarios", "scratch_folder",
    "seeded_random", "thread_named", "thread_states", "wait_until",
]
