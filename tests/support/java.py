"""The JDKs under test."""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

from .settings import SUPPORT


class Jdk:
    def __init__(self, name):
        """`name` is a home directory or a version that tests/support/jdk knows, such as 21 or 8u112."""
        self.version = str(name) if re.fullmatch(r"\d+(u\d+)?", str(name)) else None
        if self.version:
            name = subprocess.check_output([SUPPORT / "jdk", str(name)], text=True).strip()
        self.home = (Path(name) / "bin/javac").resolve(strict=True).parent.parent
        self.include = self.home / "include"

    @functools.cached_property
    def major(self):
        release = self.home / "release"
        if release.exists():
            banner = release.read_text()
        else:
            banner = subprocess.check_output([self.tool("java"), "-version"], stderr=subprocess.STDOUT, text=True)
        return int(re.search(r'(?:JAVA_VERSION=|version )"(?:1\.)?(\d+)', banner)[1])

    @property
    def name(self):
        """For the names of tests."""
        return self.version or str(self.major)

    def tool(self, name):
        return str(self.home / "bin" / name)


@functools.cache
def default_jdk():
    """The machine's JDK."""
    javac = shutil.which("javac")
    if not javac:
        raise RuntimeError("no javac on PATH; install a JDK, such as default-jdk-headless")
    return Jdk(Path(javac).resolve().parent.parent)


@functools.cache
def jdks():
    """The JDKs that $JHANG_JDKS lists, as homes or versions; the machine's if it lists none."""
    return [Jdk(name) for name in re.findall(r"[^\s,:]+", os.environ.get("JHANG_JDKS", ""))] or [default_jdk()]
