"""What the benchmarks share."""

import json
import signal
import subprocess
import sys
from pathlib import Path

BENCH = Path(__file__).resolve().parent
sys.path.insert(0, str(BENCH.parent / "tests"))


def prepare(*packages):
    """Installs what is missing and builds jhang."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    script = 'source scripts/common.sh; install_packages "${build_packages[@]}" "${jdk_packages[@]}" "$@"; build build'
    subprocess.run(["bash", "-ec", script, "bash", *packages], cwd=BENCH.parent, check=True)


def emit(**figures):
    rounded = {key: round(value, 3) if isinstance(value, float) else value for key, value in figures.items()}
    print(json.dumps(rounded), flush=True)
