"""The Debian package under a real systemd. Everything happens in one boot: guest/checks runs there."""

import json
import os
import re
import shutil
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import alerting_doc
from support import ROOT, SUPPORT, needs_root, run, scratch_folder
from support.settings import long_form
from watching import PUPPET, report_in

LONG = os.environ.get("JHANG_LONG", "")
PACKAGES = "libdw1,libunwind8,libjson-c5,systemd-coredump" + (",curl,prometheus-node-exporter" if LONG else "")
GUEST = {"GUEST_PACKAGES": PACKAGES, "GUEST_TIMEOUT": "2000" if LONG else "1500"}


def build_package():
    build = run(ROOT / "packaging/debian/build", timeout=1800)
    assert build.returncode == 0, build.stderr[-2000:]
    return build.stdout.strip()


def write_documented_commands(folder):
    folder.mkdir()
    (folder / "metrics").write_text(alerting_doc.block_with("MetricsFile="))
    (folder / "hook").write_text(alerting_doc.hook("http://127.0.0.1:8080/"))
    (folder / "webhook").write_text(alerting_doc.block_with("Exec="))


@needs_root
class Guest(unittest.TestCase):
    time_limit = 2100  # beside the other tests, the emulated CPU gets a third of a core

    @classmethod
    def setUpClass(cls):
        with scratch_folder() as share:
            with ThreadPoolExecutor() as pool:
                image = pool.submit(run, SUPPORT / "with-systemd", "--image", env=GUEST, timeout=1800)
                cls.package = build_package()
                shutil.copy(cls.package, share / "jhang.deb")
            assert image.result().returncode == 0, image.result().stderr
            shutil.copytree(Path(__file__).parent / "guest", share, dirs_exist_ok=True)
            (share / "puppet").mkdir()
            PUPPET.install(share / "puppet")
            write_documented_commands(share / "doc")
            (share / "results").mkdir()
            boot = run(SUPPORT / "with-systemd", share, "bash", "checks", LONG, timeout=2400, env=GUEST,
                       stderr=subprocess.STDOUT)
            assert boot.returncode == 0, boot.stdout[-8000:]
            cls.results = {path.name: path.read_text() for path in (share / "results").iterdir()}

    def entries(self, name):
        return [json.loads(line) for line in self.results[name].splitlines()]

    def kinds(self, name):
        return [entry["JHANG_KIND"] for entry in self.entries(name)]

    def test_the_package_has_every_part(self):
        for part in ("/usr/bin/jhang", "/etc/jhang/jhang.conf", "/systemd/system/jhang.service", "jhang.catalog",
                     "completions/jhang", "man1/jhang.1", "man5/jhang.conf.5", "man8/jhang.service.8"):
            self.assertIn(part, self.results["files"])

    def test_the_package_wants_the_libunwind_that_it_was_built_for(self):
        series = re.match(r"\d+\.\d+", run("pkg-config", "--modversion", "libunwind").stdout)[0]
        needs = run("dpkg-deb", "--field", self.package, "Depends").stdout
        self.assertIn(f"libunwind8 (>= {series}", needs)
        self.assertIn(f"libunwind8 (<< {series}.99)", needs)

    def test_the_unit_is_confined(self):
        exposure = float(re.search(r"exposure level for \S+ (\d+\.\d)", self.results["security"])[1])
        print(f"exposure of the unit: {exposure}", file=sys.stderr)
        self.assertLessEqual(exposure, 1.5)

    def test_another_users_deadlock_is_filed_under_its_unit(self):
        self.assertEqual(self.kinds("deadlock"), ["deadlock"])
        self.assertEqual(report_in(self.entries("deadlock")[0])["process"]["unit"], "shop.service")
        self.assertIn("DEADLOCK in", self.results["shop-status"])
        self.assertIn("Main.takeBoth", self.results["info"])
        self.assertIn("Defined-By: jhang", self.results["catalog"])

    def test_the_status_line_and_the_watchdog(self):
        self.assertIn("StatusText=Watching 1 JVM, 1 hung", self.results["jhang-status"])
        self.assertRegex(self.results["jhang-status"], r"WatchdogTimestampMonotonic=[1-9]")
        self.assertIn("NRestarts=0", self.results["jhang-at-the-end"])

    def test_a_restart_repeats_nothing(self):
        self.assertEqual(self.kinds("after-restart"), ["deadlock"])

    def test_abort_gets_the_service_restarted_and_leaves_a_core(self):
        self.assertIn("status=6/ABRT", self.results["shop-log"])
        self.assertEqual(self.kinds("after-abort")[:2], ["deadlock", "recovered"])
        self.assertNotIn("crash", self.kinds("after-abort"))
        self.assertRegex(self.results["cores"], r"SIGABRT +present")

    def test_a_frozen_service_is_no_alarm(self):
        self.assertEqual(self.kinds("frozen"), [])
        self.assertEqual(self.kinds("frozen-v1"), [])
        self.assertEqual(self.kinds("thawed"), ["stall"])

    def test_nor_is_a_slow_core_dump(self):
        self.assertIn("is writing a core", self.results["jhang-log"])
        self.assertEqual(self.kinds("slow-core"), ["crash"])

    def assert_mixed_stacks(self, report, doing):
        threads = {thread["name"]: thread for thread in report["threads"]}
        waiter, owner = threads["waiter"], threads["owner"]
        self.assertEqual((waiter["wait"]["object"], waiter["wait"]["owner"]), ("engine_lock", owner["tid"]))
        places = {frame.get("function"): frame for frame in waiter["frames"] + owner["frames"]}
        for function, file in (("Java_Main_lockEngine", "native.c"), (doing, "Main.java")):
            self.assertTrue(places[function]["file"].endswith(file) and places[function]["line"], places[function])
        self.assertEqual(report["capture"]["warnings"], [])

    def test_the_sandbox_hides_nothing_of_another_users_jvm(self):
        self.assert_mixed_stacks(report_in(self.entries("thawed")[0]), "Main.doze")

    def test_nor_of_one_in_a_container(self):
        report, pid = report_in(self.entries("boxed")[0]), int(self.results["boxed-pid"])
        self.assert_mixed_stacks(report, "Main.spin")
        self.assertEqual(report["process"]["pid"], pid)
        self.assertRegex(self.results["ps"], rf"{pid} +100000 +boxed.service +Main +17")

    def test_a_running_thread_is_sampled_once_the_kernel_allows_it(self):
        refused, allowed = (report_in(self.entries(name)[0]) for name in ("boxed", "hot"))
        self.assert_mixed_stacks(allowed, "Main.spin")
        for report, ways in (refused, (0, 1)), (allowed, (1, 0)):
            capture = report["capture"]
            self.assertEqual(tuple(min(capture.get(f"threads_{way}", 0), 1) for way in ("sampled", "stopped")), ways)

    def test_a_crash_points_to_its_core(self):
        finding = report_in(self.entries("crash")[0])["findings"][0]
        self.assertEqual((finding["kind"], finding["frame"]["function"]), ("crash", "Java_Main_crash"))
        self.assertRegex(finding["log_file"], r"^/tmp/hs_err_pid\d+\.log$")
        self.assertRegex(finding["core_file"], r"^/var/lib/systemd/coredump/core\.java\.")

    def reports_on(self, name, kind):
        """The service's one report on that unit, and that of the daemon in a pod."""
        self.assertEqual(self.kinds(name), [kind])
        (from_pod,) = self.entries(f"{name}-from-pod")
        return report_in(self.entries(name)[0]), from_pod

    def test_an_abort_points_to_a_plain_core(self):
        for report in self.reports_on("aborts", "crash"):
            (finding,) = report["findings"]
            self.assertEqual((finding["signal"], finding["core_file"]),
                             ("SIGABRT", f"/var/cores/core.java.{report['process']['pid']}"))

    @long_form
    def test_or_to_that_of_systemd_coredump(self):
        report, _ = self.reports_on("dumps", "crash")
        self.assertRegex(report["findings"][0]["core_file"], r"^/var/lib/systemd/coredump/core\.java\.")

    def test_a_kill_for_memory_has_the_figures(self):
        certain, probable = self.reports_on("greedy", "oom")
        self.assertEqual((certain["oom"]["probable"], certain["oom"]["scope"]), (False, "cgroup"))
        self.assertGreater(certain["oom"]["resident"], 80 << 20)
        self.assertRegex(probable["findings"][0]["summary"], "^probably killed for memory")
        for report in certain, probable:
            self.assertEqual((report["oom"]["limit"], report["process"]["heap_max"]), (100 << 20, 32 << 20))
            self.assertGreater(min(report["process"]["heap_used"], report["oom"]["resident"]), 0)

    def test_it_is_listed_and_explained_and_runs_the_hook(self):
        self.assertRegex(self.results["greedy-list"], r" oom .* killed for memory")
        self.assertRegex(self.results["greedy-info"], r"^OOM KILL in")
        self.assertIn("was killed for memory", self.results["greedy-catalog"])
        self.assertIn("hook ran for oom", self.results["jhang-log"])

    def test_a_neighbours_kill_is_not_the_jvms(self):
        self.assertIn("oom_kill 1", self.results["crowded-kills"])
        self.assertEqual((self.results["crowded"], self.results["crowded-from-pod"]), ("", ""))

    def test_unless_the_whole_group_is_killed(self):
        for report in self.reports_on("grouped", "oom"):
            self.assertIn("well below the limit", report["findings"][0]["advice"])

    @long_form
    def test_the_machine_may_be_what_runs_out(self):
        certain, probable = self.reports_on("boundless", "oom")
        self.assertEqual((certain["oom"]["scope"], probable["oom"]["probable"]), ("machine", True))

    def test_a_frozen_jvm_is_recognised_from_a_pod(self):
        self.assertRegex(self.results["pod-log"], r"crowded.service\) is frozen")

    @long_form
    def test_the_documented_commands_get_a_hang_out_of_the_units_sandbox(self):
        self.assertRegex(self.results["scraped"], r'jhang_hang_age_seconds\{.*jvm_unit="paged.service".*kind="deadlock"')
        self.assertIn("node_textfile_scrape_error 0", self.results["scraped"])
        self.assertIn(self.entries("paged")[0]["JHANG_SUMMARY"], json.loads(self.results["posted"])["text"])
