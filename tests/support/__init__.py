"""The harness for tests/system. docs/testing.md shows how a test uses it."""

from .checks import frame_label, harm, report_faults, thread_named
from .java import Jdk, default_jdk, jdks
from .process import Sandbox, background, dump, jhang, run, scratch_folder, wait_until
from .scenario import Scenario, scenarios
from .settings import JHANG, ROOT, SUPPORT, needs_root, rounds, seeded_random

__all__ = [
    "JHANG", "ROOT", "SUPPORT", "Jdk", "Sandbox", "Scenario", "background", "default_jdk", "dump", "frame_label",
    "harm", "jdks", "jhang", "needs_root", "report_faults", "rounds", "run", "scenarios", "scratch_folder",
    "seeded_random", "thread_named", "wait_until",
]
