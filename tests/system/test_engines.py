"""Docker and Podman in a guest: they load the image, and jhang names their containers. engines/checks runs there."""

import json
import shutil
import subprocess
import unittest
from pathlib import Path

from support import SUPPORT, needs_root, run, scratch_folder
from support.kube import VERSION, build_image, make_app_image, unpack_image
from support.settings import long_form
from watching import PUPPET

GUEST = {"GUEST_PACKAGES": "docker.io,podman,crun,apparmor,uidmap,dbus-user-session,libpam-systemd", "GUEST_TIMEOUT": "3000"}


@needs_root
@long_form
class Engines(unittest.TestCase):
    time_limit = 7200

    @classmethod
    def setUpClass(cls):
        with scratch_folder() as share:
            build_image(share / "jhang.tar")
            unpack_image(share / "jhang.tar", share / "root")
            shutil.copy(share / "root/usr/bin/jhang", share)
            make_app_image(share / "app.tar", puppet=PUPPET)
            shutil.copy(Path(__file__).parent / "engines/checks", share)
            (share / "results").mkdir()
            boot = run(SUPPORT / "with-systemd", share, "bash", "checks", VERSION, env=GUEST, timeout=6000,
                       stderr=subprocess.STDOUT)
            assert boot.returncode == 0, boot.stdout[-8000:]
            cls.results = {path.name: path.read_text() for path in (share / "results").iterdir()}

    def check(self, name, cgroup, views=("host", "image")):
        """The container is named after its engine and driver."""
        self.assertRegex(self.results[f"{name}.cgroup"].strip(), f"^0::{cgroup}$".replace("ID", "[0-9a-f]{64}"))
        for view in views:
            with self.subTest(view):
                listed = map(json.loads, self.results[f"{name}.from-{view}"].splitlines())
                self.assertEqual([jvm.get("container") for jvm in listed], [name])

    def test_docker_with_systemd(self):
        self.check("docker-systemd", "/system.slice/docker-ID.scope")

    def test_docker_with_cgroupfs(self):
        self.check("docker-cgroupfs", "/docker/ID")

    def test_podman_with_systemd(self):
        self.check("podman-systemd", "/machine.slice/libpod-ID.scope/container")

    def test_podman_with_cgroupfs(self):
        self.check("podman-cgroupfs", "/libpod_parent/libpod-ID")

    def test_rootless_podman(self):
        self.check("podman-rootless", "/user.slice/user-1000.slice/user@1000.service/user.slice/libpod-ID.scope/container",
                   views=["host"])
