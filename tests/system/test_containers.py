"""Everything that names a JVM knows its host, container and pod. The node's files are laid out by the test;
test_kubernetes.py has the real runtimes."""

import json
import os
import signal
import time

from support import JHANG, dump, jhang, run, wait_until
from watching import NOBODY, THRESHOLD, CrashCase, report_in

ID, OTHER_ID = "3f2a9c1d" * 8, "00112233" * 8
POD_UID = "6b1f0c2e-93d4-4a57-8e21-0c5d7f3a9b14"
PLACE_KEYS = ("host", "namespace", "pod", "container")
HOST = os.uname().nodename


def place_in(record, key=str):
    return [record.get(key(name)) for name in PLACE_KEYS]


def journal_key(name):
    return f"JHANG_{name.upper()}"


class ContainerCase(CrashCase):
    def shell(self, script, *arguments):
        run("sh", "-ec", script, "sh", *arguments, sandbox=self.box, check=True)

    def put(self, path, text=""):
        self.shell('mkdir -p "${1%/*}"; printf %s "$2" >"$1"', path, text)

    def put_in_cgroup(self, jvm, path):
        """A real one would be the machine's."""
        file = self.folder / f"cgroup-{jvm.inner_pid}"
        file.write_text(f"0::{path}\n")
        self.shell('mount --bind "$1" "/proc/$2/task/$2/cgroup"', file, jvm.inner_pid)

    def jvm_in_pod(self, *commands, container_id=ID, **options):
        jvm = self.jvm(*commands, **options)
        pod_slice = f"kubepods-pod{POD_UID.replace('-', '_')}.slice"
        self.put_in_cgroup(jvm, f"/kubepods.slice/{pod_slice}/cri-containerd-{container_id}.scope")
        return jvm

    def link_log(self, name="shop-0_prod_app", container_id=ID):
        self.put(f"/var/log/containers/{name}-{container_id}.log")

    def jhang(self, *arguments, **options):
        return jhang(*arguments, sandbox=self.box, **options)


class Commands(ContainerCase):
    def test_a_pod_is_named_and_can_be_chosen(self):
        plain = self.jvm()
        self.assertEqual(self.jhang("ps").stdout.split("\n")[0].split()[-1], "THREADS")
        hung = self.jvm_in_pod("deadlock", prefix=NOBODY)
        self.link_log()

        titles, first, second = [row.split() for row in self.jhang("ps").stdout.splitlines()]
        self.assertEqual((titles[-1], first[-1]), ("CONTAINER", "-"))
        self.assertEqual((second[1], second[2], second[-1]), ("65534", "-", "prod/shop-0/app"))
        rows = [json.loads(row) for row in self.jhang("ps", "--format=json").stdout.splitlines()]
        self.assertEqual([*map(place_in, rows)], [[HOST, None, None, None], [HOST, "prod", "shop-0", "app"]])
        self.assertEqual((rows[1]["unit"], rows[1]["user"]), (f"cri-containerd-{ID}.scope", "nobody"))

        text = self.jhang(hung.inner_pid, env={"JHANG_HOST": "node1"}).stdout
        self.assertRegex(text, r"\ADEADLOCK in \d+ \(Main, JDK [^,]+, pod prod/shop-0,\s+container app\)")
        self.assertRegex(text, r"Host: +node1\n")
        self.assertNotIn(ID, text)

        for option in ("--pod=shop-0", "--pod=prod/shop-*", "--container=app", "--container=prod/shop-0/app",
                       f"--container={ID}", f"--container={ID[:12]}"):
            result = self.jhang(option, "--format=json", "--window=100ms")
            self.assertEqual(json.loads(result.stdout)["process"]["pid"], hung.inner_pid, option)
        result = self.jhang("--pod=test/shop-0")
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("no JVM runs in pod 'test/shop-0'", result.stderr)
        self.assertIn("--container=NAMESPACE/POD/CONTAINER", self.jhang("--pod=shop-0", "--container=app").stderr)
        self.assertTrue(plain.running())

    def test_docker_gives_a_name_or_else_a_short_id(self):
        jvm = self.jvm()
        self.put_in_cgroup(jvm, f"/docker/{ID}")
        self.shell("mount -t tmpfs tmpfs /var/lib")
        self.assertEqual(place_in(dump(jvm.inner_pid, sandbox=self.box)["process"]), [HOST, None, None, ID[:12]])
        self.put(f"/var/lib/docker/containers/{ID}/config.v2.json", json.dumps({"Name": "/a\x1b[2Jb"}))
        self.assertEqual(dump(jvm.inner_pid, sandbox=self.box)["process"]["container"], "a\x1b[2Jb")
        for output in (self.jhang("ps").stdout, self.jhang(jvm.inner_pid).stdout):
            self.assertIn(r"a\x1b[2Jb", output)

    def test_rootless_podman_needs_no_cgroup_and_is_read_with_its_users_rights(self):
        storage = self.folder / ".local/share/containers/storage/overlay-containers"
        self.put(storage / ID / "userdata/hostname")
        self.put(storage / "containers.json", json.dumps([{"id": ID, "names": ["shop"]}]))
        self.put(self.folder / "passwd", f"builder:x:65534:65534::{self.folder}:/bin/sh\n")
        self.shell('mount --bind "$1" /etc/passwd', self.folder / "passwd")
        enter = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount --bind "$0" /etc/hostname && exec "$@"']
        self.jvm(prefix=[*NOBODY, *enter, storage / ID / "userdata/hostname"])

        self.assertEqual(json.loads(self.jhang("ps", "--format=json").stdout)["container"], "shop")
        self.shell('printf "%1048576s" "" >>"$1"', storage / "containers.json")
        self.assertEqual(json.loads(self.jhang("ps", "--format=json").stdout)["container"], ID[:12])
        self.put(storage / "containers.json", json.dumps([{"id": ID, "names": ["shop"]}]))
        (storage / "containers.json").chmod(0o600)
        self.assertEqual(json.loads(self.jhang("ps", "--format=json").stdout)["container"], ID[:12])

    def test_a_pod_of_jhangs_own_finds_the_nodes_files(self):
        self.jvm_in_pod()
        self.link_log()
        hide = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs tmpfs /var/log && exec "$@"', "sh"]
        result = run(*hide, JHANG, "ps", "--format=json", sandbox=self.box)
        self.assertEqual(place_in(json.loads(result.stdout)), [HOST, "prod", "shop-0", "app"])


class Daemon(ContainerCase):
    def test_entries_hooks_and_matches_know_the_pod(self):
        hook = f"/bin/sh -c 'echo $JHANG_HOST $JHANG_NAMESPACE $JHANG_POD $JHANG_CONTAINER >>{self.folder}/seen'"
        self.configure(f"Enabled=no\n[JVM]\nHost=node?\nNamespace=prod\nPod=shop-*\nContainer=app\nEnabled=yes\nExec={hook}")
        jvm = self.jvm_in_pod("deadlock")
        self.jvm_in_pod("deadlock", container_id=OTHER_ID)
        self.link_log()
        self.link_log("shop-0_test_app", OTHER_ID)
        daemon = self.watch(env={"JHANG_HOST": "node1"})
        place = ["node1", "prod", "shop-0", "app"]

        entry = self.expect("deadlock")
        self.assertEqual((place_in(entry, journal_key), place_in(report_in(entry)["process"])), (place, place))
        wait_until((self.folder / "seen").exists, "the hook")
        self.expect_no_more("deadlock")
        self.assertEqual((self.folder / "seen").read_text().split(), place)
        self.assertIn("prod/shop-0/app", self.jhang("list").stdout.split())
        for match in ("app", "shop-0", "prod/shop-*", "prod", "prod/shop-0/app", f"host={HOST}"):
            self.assertEqual(place_in(json.loads(self.jhang("list", "--format=json", match).stdout))[1:], place[1:])
        for match in ("test", HOST):
            self.assertEqual(self.jhang("list", match).returncode, 1)

        # The next daemon has only the state file to go by.
        daemon.stop()
        jvm.stop(signal.SIGKILL)
        self.watch()
        self.assertEqual(place_in(self.expect("deadlock", "recovered"), journal_key), place)

    def test_a_name_that_comes_late_is_taken_up(self):
        self.configure("Enabled=no\n[JVM]\nNamespace=prod\nEnabled=yes")
        self.jvm_in_pod("deadlock")
        self.watch()
        self.expect_no_more()
        self.link_log()
        self.assertEqual(self.expect("deadlock")["JHANG_POD"], "shop-0")

    def test_a_name_that_is_lost_later_is_kept(self):
        jvm = self.jvm_in_pod()
        self.link_log()
        self.configure("Interval=10ms")  # so that it is soon probed again
        self.await_watch(self.watch(), jvm)
        self.shell("rm -r /var/log/containers")
        self.expect_no_more()
        jvm.tell("deadlock")
        self.assertEqual(self.expect("deadlock")["JHANG_POD"], "shop-0")

    def test_a_lookup_that_hangs_costs_only_the_name(self):
        jvm = self.jvm("deadlock")
        self.put_in_cgroup(jvm, f"/user.slice/user@4321.service/libpod-{ID}.scope")
        os.mkfifo(self.folder / "passwd")
        self.shell('mount --bind "$1" /etc/passwd', self.folder / "passwd")
        self.await_watch(self.watch(), jvm)
        self.shell("umount -l /etc/passwd")
        self.assertEqual(self.expect("deadlock")["JHANG_CONTAINER"], ID[:12])

    def test_a_jvm_that_a_section_may_spare_is_not_ended_without_its_name(self):
        self.configure("Action=kill\n[JVM]\nNamespace=db\nAction=none")
        jvm = self.jvm_in_pod("deadlock")
        self.await_log(self.watch(), "the node has no name for its container")
        self.expect_no_more("deadlock")
        self.assertTrue(jvm.running())
        self.link_log()
        self.assertEqual(jvm.popen.wait(60), -signal.SIGKILL)

    def test_a_named_container_is_spared_by_its_id(self):
        self.configure(f"Action=kill\n[JVM]\nContainer={ID[:12]}\nAction=none")
        spared, doomed = self.jvm_in_pod("deadlock"), self.jvm_in_pod("deadlock", container_id=OTHER_ID)
        self.link_log()
        self.link_log("shop-1_prod_app", OTHER_ID)
        self.watch()
        self.assertEqual(doomed.popen.wait(60), -signal.SIGKILL)
        time.sleep(3 * THRESHOLD)
        self.assertTrue(spared.running())

    def test_a_path_that_cannot_match_is_a_bad_line(self):
        for line, cure in (("Pod=db/pg-1/app", "Container= takes"), ("Container=pg-1/app", "Pod= takes"),
                           ("Namespace=db/pg-1", "Pod= takes"), ("Container=db/*", None), ("Pod=db/pg-1", None)):
            self.configure(f"[JVM]\n{line}\nAction=none")
            result = self.jhang("watch", f"--config={self.config}", "--check-config")
            self.assertEqual(result.returncode, 1 if cure else 0, line)
            self.assertIn(cure or "", result.stderr)

    def test_a_container_that_keeps_crashing_is_one_loop(self):
        self.configure("RateLimitBurst=1")
        daemon = self.watch()
        for number in range(3):
            container_id = f"{number:064x}"
            self.link_log(container_id=container_id)
            daemon.pause()
            jvm = self.jvm_in_pod(container_id=container_id, prefix=["prlimit", "--core=0"])
            daemon.resume()
            self.await_watch(daemon, jvm)
            self.end(jvm, "crash")
        self.expect_no_more("crash")
        daemon.stop()
        entry = self.expect("crash", "crash")
        self.assertEqual((entry["JHANG_COUNT"], entry["JHANG_POD"], entry["JHANG_CONTAINER"]), ("2", "shop-0", "app"))
