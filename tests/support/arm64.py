"""Runs tests in the arm64 guest, with jhang and its targets cross-compiled here."""

import json
import shutil

from .java import Jdk, default_jdk
from .process import run, scratch_folder
from .settings import ROOT, SUPPORT

TARGET = "aarch64-linux-gnu"
GUEST_JDKS = {"bookworm": 17, "trixie": 25}
TIME_LIMIT = 4 * 3600
# The shared folder is slow, and cannot hold a running program's mappings.
IN_GUEST = """cp -r . /tmp/jhang && cd /tmp/jhang || exit
export CMOCKA_MESSAGE_OUTPUT=TAP JHANG_PREBUILT=$PWD/prebuilt PYTHONPATH=tests:tests/system
for unit in $(ls build/tests); do
    build/tests/$unit >/mnt/host/$unit.tap 2>&1 || echo "not ok" >>/mnt/host/$unit.tap
done
python3 -m support.worker /mnt/host/results "$@"
"""


def run_in_guest(suite, system_tests, scenarios, units):
    """Returns (outcome, reason) for each system test, by its id, and for each unit test, by its program's name."""
    env = {"GUEST_SUITE": suite, "GUEST_TIMEOUT": str(TIME_LIMIT)}
    programs = ["jhang", *(f"tests/{unit}" for unit in units)]
    build = run(ROOT / "scripts/cross-build", *programs, env=env, timeout=None)
    if build.returncode:
        raise AssertionError(f"the cross build failed:\n{build.stderr}")

    with scratch_folder() as share:
        for folder in "support", "system", "scenarios", "programs":
            shutil.copytree(ROOT / "tests" / folder, share / "tests" / folder)
        (share / "build/tests").mkdir(parents=True)
        for program in programs:
            shutil.copy(f"{build.stdout.strip()}/{program}", share / "build" / program)
        for scenario in scenarios:
            folder = share / "prebuilt" / scenario.name
            folder.mkdir(parents=True, exist_ok=True)
            scenario.install(folder, None if scenario.runs_on(default_jdk()) else Jdk(GUEST_JDKS[suite]), TARGET)

        guest = run(SUPPORT / "with-arm64", share, "sh", "-c", IN_GUEST, "sh", *system_tests, env=env, timeout=None)
        if guest.returncode:
            raise AssertionError(f"the guest ended with status {guest.returncode}:\n{guest.stdout}{guest.stderr}")
        results = json.loads((share / "results").read_text())
        for unit in units:
            output = (share / f"{unit}.tap").read_text()
            results[unit] = ("FAIL", output) if "not ok" in output or "ok 1" not in output else ("ok", "")
        return results
