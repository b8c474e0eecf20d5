"""Where things are, and what the environment asks of the tests."""

import os
import random
import unittest
from pathlib import Path

SUPPORT = Path(__file__).resolve().parent
ROOT = SUPPORT.parent.parent
PROGRAMS = ROOT / "tests/programs"
JHANG = os.path.abspath(os.environ.get("JHANG") or ROOT / "build/jhang")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "jhang"
AS_NOBODY = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]

needs_root = unittest.skipUnless(os.geteuid() == 0, "needs root")
long_form = unittest.skipUnless(os.environ.get("JHANG_LONG"), "needs JHANG_LONG=1")


def rounds(short, long):
    """The length of a seeded test: `long` when $JHANG_LONG is set."""
    return long if os.environ.get("JHANG_LONG") else short


def seeded_random():
    return random.Random(int(os.environ.get("JHANG_SEED", "1")))


def unit_tests(cpu):
    """The sources of those that run on that CPU."""
    return sorted([*ROOT.glob("tests/unit/test-*.c"), *ROOT.glob(f"tests/unit/{cpu}/test-*.c")])
