"""The metrics file, and the way from it to an alert through a real node_exporter and Prometheus."""

import contextlib
import json
import os
import re
import signal
import stat
import sys
import time
import unittest

from support import ROOT, Scenario, background, default_jdk, jhang, run, wait_until
from watching import PUPPET, CrashCase

RULES = ROOT / "packaging/chart/alerts.yml"
NO_PLACE = 'jvm_unit="",jvm_container="",jvm_pod="",jvm_namespace=""'


class MetricsCase(CrashCase):
    def setUp(self):
        super().setUp()
        self.file = self.folder / "jhang.prom"

    def metrics(self):
        """From each series, as it is written, to its value."""
        lines = self.file.read_text().splitlines() if self.file.exists() else []
        return {line.rpartition(" ")[0]: int(line.rpartition(" ")[2]) for line in lines if line[0] != "#"}

    def await_metric(self, series, value):
        with contextlib.suppress(AssertionError):
            wait_until(lambda: self.metrics().get(series) == value)
        self.assertEqual(self.metrics().get(series), value, self.metrics())

    def named(self, name):
        return [series for series in self.metrics() if series.startswith(name + "{")]

    def assert_valid(self):
        result = run("promtool", "check", "metrics", input=self.file.read_text())
        self.assertEqual((result.returncode, result.stdout + result.stderr), (0, ""))


class File(MetricsCase):
    def test_a_hang_is_open_until_it_ends_across_a_restart(self):
        self.configure(f"MetricsFile={self.file}")
        daemon = self.watch(umask=0o077)
        self.await_metric("jhang_jvms_watched", 0)
        self.assertEqual(stat.S_IMODE(self.file.stat().st_mode), 0o644)
        self.assertEqual(set(self.metrics()['jhang_open_findings{kind="%s",cause=""}' % kind]
                             for kind in ("deadlock", "abandoned", "crash", "stall")), {0})

        self.jvm()
        jvm = self.stack.enter_context(Scenario("work-pool-starved").start(sandbox=self.box))
        open_findings = 'jhang_open_findings{kind="deadlock",cause="pool-starved"}'
        age = f'jhang_hang_age_seconds{{kind="deadlock",cause="pool-starved",jvm_class="Main",{NO_PLACE}}}'
        self.await_metric('jhang_reports_total{kind="deadlock"}', 1)
        self.await_metric(open_findings, 1)
        self.await_metric("jhang_jvms_watched", 2)
        self.assertEqual(self.named("jhang_hang_age_seconds"), [age])
        self.assert_valid()
        wait_until(lambda: self.metrics()[age] >= 3, "it to age")

        daemon.stop()
        self.file.unlink()
        self.configure("Threshold=1h\nInterval=2s")
        self.watch(f"--metrics-file={self.file}")
        # Already in the first file, or the alert would end and come back.
        self.assertEqual(wait_until(self.metrics, "the file").get(open_findings), 1)
        self.assertGreaterEqual(self.metrics()[age], 3)
        jvm.stop(signal.SIGKILL)
        self.await_metric(open_findings, None)
        self.assertEqual(self.named("jhang_hang_age_seconds"), [])
        self.assertEqual(self.named("jhang_last_death_timestamp_seconds"), [])

    def test_deaths_and_actions_are_counted_even_when_entries_are_folded(self):
        self.configure("Action=kill\nRateLimitBurst=1")
        daemon = self.watch(f"--metrics-file={self.file}")
        began = int(time.time())
        self.crash(daemon, times=2)
        self.jvm("deadlock").popen.wait(60)
        for series, value in {
            'jhang_deaths_total{kind="crash"}': 2, 'jhang_reports_total{kind="crash"}': 1,
            'jhang_deaths_total{kind="action"}': 1, 'jhang_actions_total{action="kill"}': 1,
            'jhang_deaths_total{kind="oom"}': 0, 'jhang_actions_total{action="abort"}': 0,
            "jhang_failed_inspections_total": 0,
        }.items():
            self.await_metric(series, value)
        for kind in ("crash", "action"):
            series = f'jhang_last_death_timestamp_seconds{{kind="{kind}",jvm_class="Main",{NO_PLACE}}}'
            self.assertTrue(began <= self.metrics()[series] <= time.time())
        self.assert_valid()

    def test_a_jvm_that_cannot_be_inspected_is_counted(self):
        jvm = self.jvm("deadlock")
        self.await_watch(self.watch(f"--metrics-file={self.file}", "--threshold=3s"), jvm)
        run("mount", "-t", "tmpfs", "tmpfs", f"/proc/{jvm.inner_pid}", sandbox=self.box, check=True)
        self.await_metric("jhang_jvms_uninspectable", 1)
        self.assertGreater(self.metrics()["jhang_failed_inspections_total"], 0)
        run("umount", f"/proc/{jvm.inner_pid}", sandbox=self.box, check=True)
        self.await_metric("jhang_jvms_uninspectable", 0)

    def test_the_file_is_replaced_and_never_rewritten(self):
        (self.folder / "victim").write_text("precious")
        (self.folder / "jhang.prom.tmp").symlink_to("victim")
        self.watch(f"--metrics-file={self.file}")
        self.await_metric("jhang_jvms_watched", 0)
        with self.file.open() as first:
            text, last_pass = first.read(), self.metrics()["jhang_last_pass_timestamp_seconds"]
            wait_until(lambda: self.metrics()["jhang_last_pass_timestamp_seconds"] > last_pass, "another pass")
            first.seek(0)
            self.assertEqual((first.read(), os.fstat(first.fileno()).st_nlink), (text, 0))
        self.assertEqual((self.folder / "victim").read_text(), "precious")

    def test_a_bad_path_stops_no_watching_and_a_reload_moves_the_file(self):
        lost = self.folder / "new/jhang.prom"
        self.configure(f"MetricsFile={lost}")
        daemon = self.watch()
        self.jvm("deadlock")
        self.expect("deadlock")
        self.assertEqual(daemon.stderr().count(f"metrics to {lost}: its folder does not exist; create it"), 1)
        lost.parent.mkdir()
        self.await_log(daemon, f"writing the metrics to {lost} again")

        self.configure(f"MetricsFile={self.file}")
        daemon.send_signal(signal.SIGHUP)
        self.await_metric('jhang_open_findings{kind="deadlock",cause=""}', 1)
        self.assertFalse(lost.exists())

    def test_bad_settings_name_their_cure(self):
        os.mkfifo(self.folder / "pipe")
        for path, message in ((self.folder, "name a file in it"), (self.folder / "pipe", "name a plain file"),
                              (self.folder / "no/jhang.prom", "create it")):
            result = jhang("watch", f"--metrics-file={path}", sandbox=self.box)
            self.assertEqual(result.returncode, 1)
            self.assertIn(message, result.stderr)
        for text, message in (("MetricsFile=jhang.prom", "absolute path"), ("[JVM]\nUser=0\nMetricsFile=/a", "[Watch]")):
            self.configure(text)
            result = jhang("watch", "--check-config", f"--config={self.config}")
            self.assertEqual(result.returncode, 1)
            self.assertIn(message, result.stderr)


class Rules(unittest.TestCase):
    def test_promtool_passes_the_cases(self):
        result = run("promtool", "test", "rules", ROOT / "tests/data/alerts-test.yml")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_every_alert_has_a_case(self):
        cases = (ROOT / "tests/data/alerts-test.yml").read_text()
        self.assertEqual(set(re.findall(r"alert: (\w+)", RULES.read_text())), set(re.findall(r"alertname: (\w+)", cases)))


class Prometheus(MetricsCase):
    """Both servers have a network namespace of their own, so any port is free."""

    def serve(self):
        holder = self.stack.enter_context(background("unshare", "--net", "sh", "-c", "ip link set lo up; echo UP; cat"))
        holder.wait_for("UP")
        self.network = ["nsenter", f"--target={holder.pid}", "--net"]
        (self.folder / "prometheus.yml").write_text(json.dumps({
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(RULES)],
            "scrape_configs": [{"job_name": "node", "static_configs": [{"targets": ["127.0.0.1:9100"]}]}],
        }))
        for argv in (
            ["prometheus-node-exporter", "--collector.disable-defaults", "--collector.textfile",
             f"--collector.textfile.directory={self.folder}"],
            ["prometheus", f"--config.file={self.folder}/prometheus.yml", f"--storage.tsdb.path={self.folder}/data"],
        ):
            self.stack.enter_context(background(*self.network, *argv))

    def ask(self, path):
        result = run(*self.network, "curl", "--noproxy", "*", "-sf", f"http://127.0.0.1:9090/api/v1/{path}")
        return json.loads(result.stdout)["data"] if result.stdout else {}

    def firing(self):
        return [alert for alert in self.ask("alerts").get("alerts", []) if alert["state"] == "firing"]

    def value(self, series):
        return [row["value"][1] for row in self.ask(f"query?query={series}").get("result", [])]

    def test_a_deadlock_raises_an_alert_and_its_end_clears_it(self):
        self.serve()
        self.watch(f"--metrics-file={self.file}")
        # A jar's name is the JVM's to choose.
        name = 'a"b\\c\n} 1\x1b{{ 1 }}é.jar'
        with PUPPET.start(sandbox=self.box, settle=False) as source:
            run(f"{default_jdk().home}/bin/jar", "cfe", self.folder / name, "Main", "-C", source.folder, ".", check=True)
            jvm = self.stack.enter_context(background(
                f"{default_jdk().home}/bin/java", "-Djava.library.path=.", "-jar", self.folder / name,
                cwd=source.folder, sandbox=self.box))
            jvm.wait_for("READY")
        wait_until(lambda: self.value("jhang_jvms_watched") == ["1"], "a scrape", timeout=120, interval=0.5)
        self.assertEqual(self.firing(), [])

        jvm.tell("deadlock")
        (alert,) = wait_until(self.firing, "an alert", interval=0.5)
        print(json.dumps(alert), file=sys.stderr)
        shown = 'a"b\\c\\n} 1\\x1b{{ 1 }}é.jar'
        self.assertEqual(alert["labels"], {"alertname": "JvmHung", "severity": "critical", "kind": "deadlock",
                                           "jvm_class": shown, "job": "node", "instance": "127.0.0.1:9100"})
        self.assertEqual(alert["annotations"]["summary"], f"{shown} on 127.0.0.1:9100 hangs for good: deadlock")
        self.assertEqual(self.value("node_textfile_scrape_error"), ["0"])
        jvm.tell("release")
        wait_until(lambda: not self.firing(), "the alert to end", interval=0.5)
