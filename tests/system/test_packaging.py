"""The portable binary, its RPM and image, and builds on other Debian releases. test_guest.py has the Debian package."""

import json
import platform
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from support import (
    AS_NOBODY, ROOT, Sandbox, Scenario, background, needs_root, report_faults, run, scratch_folder, wait_until,
)
from support.kube import ONE_PORTABLE_BUILD, build_image, unpack_image
from support.process import output_of
from support.settings import long_form

IN_ROOT = ROOT / "scripts/in-root"
UNLISTED_UID = 54321


def faults_of(scenario_name, *jhang, **options):
    scenario = Scenario(scenario_name)
    with scenario.start() as jvm:
        result = run(*jhang, "dump", "--format=json", jvm.pid, **options)
    assert result.returncode == 4, result.stderr
    return report_faults(scenario, json.loads(result.stdout))


def unpack(rpm, folder):
    archive = subprocess.run(["rpm2archive", "-"], input=Path(rpm).read_bytes(), capture_output=True, check=True)
    subprocess.run(["tar", "-xz", "-C", folder], input=archive.stdout, check=True)


@needs_root
class Portable(unittest.TestCase):
    """The binary under test is the one in the RPM."""

    time_limit = 3600

    @classmethod
    def setUpClass(cls):
        cls.rpm = output_of(*ONE_PORTABLE_BUILD, ROOT / "packaging/rpm/build")
        cls.files = cls.enterClassContext(scratch_folder())
        unpack(cls.rpm, cls.files)
        cls.files.chmod(0o755)
        cls.jhang = cls.files / "usr/bin/jhang"

    def query(self, form):
        return output_of("rpm", "--query", "--package", f"--queryformat={form}", self.rpm)

    def test_it_finds_a_deadlock_from_an_empty_root(self):
        with scratch_folder() as root:
            shutil.copy(self.jhang, root)
            self.assertEqual(faults_of("mixed-monitor-mutex", IN_ROOT, root, "/jhang", cwd="/"), [])

    def test_it_watches(self):
        scenario = Scenario("native-mutex-abba")
        options = ["--interval=500ms", "--threshold=2s", "--output=stdout", "--format=json"]
        with scenario.start() as jvm, background(self.jhang, "watch", f"--pid={jvm.pid}", *options) as watcher:
            wait_until(lambda: watcher.stdout().endswith("\n") or not watcher.running(), "a report")
            self.assertEqual(watcher.stop(), 0, watcher.stderr())
            self.assertEqual(report_faults(scenario, json.loads(watcher.stdout())), [])

    def test_it_loads_no_name_service(self):
        unlisted = ["setpriv", f"--reuid={UNLISTED_UID}", f"--regid={UNLISTED_UID}", "--clear-groups"]
        scenario = Scenario("healthy-idle")
        with (
            scratch_folder() as folder, Sandbox(pids=True, journal=True) as box,
            scenario.start(sandbox=box, prefix=unlisted, settle=False),
            scenario.start(sandbox=box, prefix=AS_NOBODY, settle=False),
        ):
            switch, config = folder / "nsswitch.conf", folder / "jhang.conf"
            switch.touch()
            config.write_text("[JVM]\nUser=nobody no-such-user\nThreshold=5s\n")
            output_of("mount", "--bind", switch, "/etc/nsswitch.conf", sandbox=box)
            for sources in ("files systemd", "files compat", "compat", "sss files"):
                with self.subTest(sources):
                    switch.write_text(f"passwd: {sources}\ngroup: {sources}\n")
                    listed = output_of(self.jhang, "ps", sandbox=box).splitlines()[1:]
                    self.assertEqual(sorted(line.split()[1] for line in listed), [str(UNLISTED_UID), "nobody"])

                    checked = run(self.jhang, "watch", "--check-config", f"--config={config}", sandbox=box)
                    self.assertEqual(re.findall(r'no user "(.*)".*only /etc/passwd', checked.stderr), ["no-such-user"])

                    refused = run(*unlisted, self.jhang, "list", sandbox=box, env={"LC_ALL": "C.UTF-8"})
                    self.assertIn("the group systemd-journal", refused.stderr)

    def store_a_report(self, box):
        with Scenario("native-mutex-abba").start() as jvm:
            self.assertEqual(run(self.jhang, "dump", "--journal", jvm.pid, sandbox=box).returncode, 4)
        return json.loads(box.entries()[0]["JHANG_REPORT"])

    def assert_reads_back(self, report, journal, **options):
        shown = output_of(self.jhang, "info", "--format=json", "-D", journal, **options)
        self.assertEqual(json.loads(shown)["threads"], report["threads"])

    def test_it_reads_a_compressed_report_from_the_journal(self):
        with Sandbox(journal=True) as box:
            report, journal = self.store_a_report(box), "/run/log/journal"
            self.assertEqual(run("grep", "-rqF", json.dumps(report["id"]), journal, sandbox=box).returncode, 1)
            self.assert_reads_back(report, journal, sandbox=box)

    @long_form
    def test_it_reads_the_compression_of_older_journals(self):
        root = output_of(ROOT / "scripts/debian-root", "trixie", "systemd-journal-remote")
        with Sandbox(journal=True) as box, scratch_folder() as folder:
            report = self.store_a_report(box)
            with open(folder / "export", "wb") as export:
                run("journalctl", "-t", "jhang", "-o", "export", sandbox=box, stdout=export, check=True)
            for method in ("XZ", "LZ4"):
                with self.subTest(method), scratch_folder() as journal:
                    output_of(IN_ROOT, root, "/lib/systemd/systemd-journal-remote", "-o", journal / "a.journal",
                              folder / "export", env={"SYSTEMD_JOURNAL_COMPRESS": method})
                    self.assertIn(f"COMPRESSED-{method}", output_of("journalctl", "--header", "-D", journal))
                    self.assert_reads_back(report, journal)

    def test_it_says_that_it_has_no_debuginfod(self):
        with Scenario("native-mutex-abba").start() as jvm, Sandbox() as box:
            if Path("/usr/lib/debug").exists():
                output_of("mount", "-t", "tmpfs", "tmpfs", "/usr/lib/debug", sandbox=box)
            result = run(self.jhang, "dump", "--debuginfod", "--format=json", jvm.pid, sandbox=box,
                         env={"DEBUGINFOD_URLS": f"file://{jvm.folder}"})
        self.assertRegex(str(json.loads(result.stdout)["capture"]["warnings"]), "no debuginfod.*--debug-dir")

    def test_the_notice_names_what_is_linked(self):
        folder = self.files / "usr/share/licenses/jhang"
        rows = dict(re.findall(r"^  (\S+)=\d\S* +(.+)$", (folder / "NOTICE").read_text(), re.M))
        lesser = {source for source, licence in rows.items() if "LGPL" in licence}
        self.assertEqual(lesser, {"acl", "elfutils", "glibc", "libiberty", "systemd"})
        self.assertEqual({path.stem for path in folder.glob("*.copyright")}, set(rows))
        for licence in ("LGPL-2.1", "LGPL-3", "GPL-3"):
            self.assertIn("GENERAL PUBLIC LICENSE", (folder / licence).read_text())

    def test_the_image_has_the_binary_and_its_licences(self):
        with scratch_folder() as folder:
            build_image(folder / "image.tar")
            config = unpack_image(folder / "image.tar", folder / "root")
            files = {path.relative_to(folder / "root") for path in folder.glob("root/**/*") if path.is_file()}
            jhang = ["env", "-i", *config["Env"], shutil.which("chroot"), folder / "root", "jhang"]
            version = output_of(*jhang, "--version")
            with Scenario("native-mutex-abba").start() as jvm:
                report = run(self.jhang, "dump", "--format=json", jvm.pid).stdout
            explained = run(*jhang, "explain", "-", input=report)
        self.assertRegex(explained.stdout + explained.stderr, "^DEADLOCK")
        licences = {path.relative_to(self.files) for path in self.files.glob("usr/share/licenses/jhang/*")}
        self.assertEqual(files, {Path("usr/bin/jhang"), *licences})
        self.assertEqual(config["Entrypoint"], ["/usr/bin/jhang"])
        self.assertEqual(version, f"jhang {config['Labels']['org.opencontainers.image.version']}")

    def test_the_rpm_has_every_part(self):
        flags = dict(line.split(" ") for line in self.query(r"[%{FILENAMES} -%{FILEFLAGS:fflags}\n]").splitlines())
        expected = {
            "/usr/bin/jhang": "-",
            "/etc/jhang/jhang.conf": "-cn",  # a configuration file that an upgrade does not replace
            "/usr/lib/systemd/system/jhang.service": "-",
            "/usr/lib/systemd/catalog/jhang.catalog": "-",
            "/usr/share/bash-completion/completions/jhang": "-",
            "/usr/share/jhang/alerts.yml": "-",
            "/usr/share/licenses/jhang/NOTICE": "-l",
            **{f"/usr/share/man/man{page.stem[-1]}/{page.stem}.gz": "-d" for page in ROOT.glob("man/*.scd")},
        }
        self.assertEqual({path: flags.get(path) for path in expected}, expected)
        self.assertEqual(set(self.query(r"[%{FILEUSERNAME}:%{FILEGROUPNAME}\n]").split()), {"root:root"})
        self.assertIn("ExecStart=/usr/bin/jhang ", (self.files / "usr/lib/systemd/system/jhang.service").read_text())
        self.assertEqual(self.query("%{NAME} %{VERSION}"), output_of(self.jhang, "--version"))

    def test_the_rpm_needs_only_a_shell_and_an_old_rpm(self):
        old_features = ("CompressedFileNames", "FileDigests", "PayloadFilesHavePrefix")
        self.assertEqual(set(self.query(r"[%{REQUIRENAME}\n]").split()),
                         {"/bin/sh", "config(jhang)", *(f"rpmlib({feature})" for feature in old_features)})

    def commands_of(self, *scriptlets):
        """What the scriptlets run, each with the number of copies that stay installed. Every command fails."""
        with scratch_folder() as folder:
            for tool in ("systemctl", "journalctl"):
                (folder / tool).write_text(f'#!/bin/sh\necho "$*" >>{folder}/log\nexit 1\n')
                (folder / tool).chmod(0o755)
            for tag, copies in scriptlets:
                output_of("/bin/sh", "-c", self.query(f"%{{{tag}}}"), "sh", copies, env={"PATH": str(folder)})
            return (folder / "log").read_text().replace("--no-reload ", "").replace(" jhang.service", "").split()

    def test_the_rpm_restarts_the_service_on_an_upgrade_and_stops_it_on_removal(self):
        reload = ["daemon-reload", "--update-catalog"]
        self.assertEqual(self.commands_of(("POSTIN", 1)), ["preset", *reload])
        self.assertEqual(self.commands_of(("POSTIN", 2), ("PREUN", 1), ("POSTUN", 1)), [*reload, "try-restart"])
        self.assertEqual(self.commands_of(("PREUN", 0), ("POSTUN", 0)), ["disable", "stop", *reload])


@needs_root
@long_form
class Elsewhere(unittest.TestCase):
    parallel = True

    def test_the_rpm_for_the_other_cpu(self):
        cpu = {"x86_64": "aarch64", "aarch64": "x86_64"}[platform.machine()]
        rpm = output_of(ROOT / "packaging/rpm/build", cpu)
        self.assertEqual(output_of("rpm", "--query", "--package", "--queryformat=%{ARCH}", rpm), cpu)
        with scratch_folder() as folder:
            unpack(rpm, folder)
            self.assertRegex(output_of(f"qemu-{cpu}", folder / "usr/bin/jhang", "--version"), r"^jhang \d")

    def check_build_on(self, suite):
        make_root = 'source scripts/common.sh && scripts/debian-root "$1" "${build_packages[@]}" libcmocka-dev'
        inside = [IN_ROOT, output_of("bash", "-c", make_root, "bash", suite, cwd=ROOT)]
        build = ROOT / f"build-{suite}"
        output_of(*inside, "meson", "setup", "-Dwerror=true", build, cwd=ROOT)
        output_of(*inside, "ninja", "-k0", "-C", build, cwd=ROOT)
        output_of(*inside, "meson", "test", "-C", build, "--print-errorlogs", cwd=ROOT)
        for name in ("mixed-monitor-mutex", "crash-in-library-handler"):
            self.assertEqual(faults_of(name, *inside, build / "jhang", cwd=ROOT), [])

    def test_a_build_on_debian_11(self):
        self.check_build_on("bullseye")

    def test_a_build_on_debian_13(self):
        self.check_build_on("trixie")
