"""The Helm chart: what it renders, its install on an API server, and its pods on a node in a guest."""

import contextlib
import json
import re
import shlex
import sys
import unittest

from support import ROOT, SUPPORT, Scenario, needs_root, report_faults, run, scratch_folder, wait_until
from support.kube import VERSION, Cluster, build_image, make_app_image
from support.process import output_of
from support.settings import long_form
from watching import PUPPET, report_in

CHART = ROOT / "packaging/chart"
DEBUG_PROFILE = ROOT / "packaging/image/debug-profile.json"
CAPABILITIES = ["SYS_PTRACE", "DAC_READ_SEARCH", "CHECKPOINT_RESTORE"]
IMAGE = {"image": {"repository": "localhost/jhang"}}
OPERATOR = {"enabled": True, "podMonitor": {"enabled": True}, "prometheusRule": {"enabled": True}}
EVERY_SETTING = {
    "config": "[JVM shop]\nNamespace=shop\nIgnoreThread=a: \"b\" {{ c }}\nAction=kill\n",
    "allowActions": True,
    "imagePullSecrets": [{"name": "pull"}],
    "extraArgs": ["--no-stop"],
    "extraEnv": [{"name": "SYSTEMD_LOG_LEVEL", "value": "debug"}],
    "extraVolumes": [{"name": "hooks", "emptyDir": {}}],
    "extraVolumeMounts": [{"name": "hooks", "mountPath": "/hooks"}],
    "resources": {"limits": {"memory": "3Gi"}},
    "nodeSelector": {"pool": "java"},
    "tolerations": [{"key": "java", "operator": "Exists"}],
    "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
        {"matchExpressions": [{"key": "spot", "operator": "DoesNotExist"}]}]}}},
    "priorityClassName": "system-node-critical",
    "podLabels": {"team": "7"},
    "podAnnotations": {"note": "true"},
    "maxUnavailable": 2,
    "metrics": {"enabled": True, "port": 9200, "runAsUser": 1000900000},
}


def pod_of(daemon_set):
    return daemon_set["spec"]["template"]


def by_name(items):
    return {item["name"]: item for item in items}


def containers_of(pod):
    return by_name(pod["spec"]["initContainers"] + pod["spec"]["containers"])


class Chart(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        tools = output_of(SUPPORT / "kube-tools")
        cls.helm, cls.kubectl = f"{tools}/helm", f"{tools}/kubectl"

    def render(self, *options, release="jhang", **values):
        """The objects by their kind."""
        text = output_of(self.helm, "template", release, CHART, "--values=-", *options, input=json.dumps(IMAGE | values))
        # With no server, and a patch that changes nothing, kubectl only turns YAML into JSON.
        text = output_of(self.kubectl, "patch", "--local", "--filename=-", "--type=merge", "--patch={}",
                         "--output=json", input=text)
        return {item["kind"]: item for item in map(json.loads, re.split(r"(?m)^(?=\{)", text)[1:])}

    def pod(self, *options, **values):
        return pod_of(self.render(*options, **values)["DaemonSet"])

    def refusal(self, **values):
        result = run(self.helm, "template", CHART, "--values=-", input=json.dumps(IMAGE | values))
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        return result.stderr

    def test_it_passes_lint(self):
        for values in ({}, EVERY_SETTING, {"metrics": OPERATOR}):
            self.assertIn("0 chart(s) failed",
                          output_of(self.helm, "lint", "--strict", CHART, "--values=-", input=json.dumps(IMAGE | values)))

    def test_it_runs_this_version(self):
        self.assertEqual(containers_of(self.pod())["jhang"]["image"], f"localhost/jhang:{VERSION}")

    def test_its_rights(self):
        objects = self.render(metrics={"enabled": True})
        self.assertEqual(set(objects), {"ConfigMap", "DaemonSet"})
        pod = pod_of(objects["DaemonSet"])
        self.assertEqual([key for key in pod["spec"] if key.startswith("host")], ["hostPID"])
        self.assertIs(pod["spec"]["automountServiceAccountToken"], False)
        rights = {name: container["securityContext"] for name, container in containers_of(pod).items()}
        self.assertEqual({name: each["capabilities"] for name, each in rights.items()}, {
            "check-config": {"drop": ["ALL"]}, "jhang": {"drop": ["ALL"], "add": CAPABILITIES},
            "exporter": {"drop": ["ALL"]},
        })
        for each in rights.values():
            self.assertEqual((each["privileged"], each["allowPrivilegeEscalation"], each["readOnlyRootFilesystem"]),
                             (False, False, True))
            self.assertEqual((pod["spec"]["securityContext"] | each)["seccompProfile"], {"type": "RuntimeDefault"})
        self.assertTrue(rights["exporter"]["runAsNonRoot"])

    def test_the_debug_profile_has_the_same_capabilities(self):
        self.assertEqual(json.loads(DEBUG_PROFILE.read_text())["securityContext"]["capabilities"],
                         containers_of(self.pod())["jhang"]["securityContext"]["capabilities"])

    def host_paths(self, *options, **values):
        volumes = self.pod(*options, **values)["spec"]["volumes"]
        return {volume["hostPath"]["path"] for volume in volumes if "hostPath" in volume}

    def test_it_mounts_only_its_state_and_the_journals_sockets(self):
        self.assertEqual(self.host_paths(), {"/run/jhang-pods/default/jhang", "/run/systemd/journal"})
        self.assertEqual(self.host_paths(journal=False), {"/run/jhang-pods/default/jhang"})

    def test_two_releases_share_no_state(self):
        self.assertEqual(self.host_paths("--namespace=a-b", release="c") & self.host_paths("--namespace=a", release="b-c"),
                         {"/run/systemd/journal"})

    def test_an_old_cluster_gets_apparmor_as_an_annotation(self):
        key = "container.apparmor.security.beta.kubernetes.io/jhang"
        old, new = self.pod("--kube-version=1.29.4-eks-1"), self.pod("--kube-version=1.30.0-gke.1")
        self.assertEqual(old["metadata"]["annotations"][key], "unconfined")
        self.assertNotIn("appArmorProfile", containers_of(old)["jhang"]["securityContext"])
        self.assertNotIn(key, new["metadata"]["annotations"])
        self.assertEqual(containers_of(new)["jhang"]["securityContext"]["appArmorProfile"], {"type": "Unconfined"})

    def test_an_action_needs_kill(self):
        for config in ("Action=abort", "[JVM]\r\nPod=a\r\n  action = KILL\r\n", "Action=\\\n  kill"):
            self.assertIn("--set allowActions=true", self.refusal(config=config))
        for values, added in (
            ({"config": "Action=abort", "allowActions": True}, ["KILL"]),
            ({"config": "#Action=abort\nAction=none\nIgnoreThread=Action=kill"}, []),
            ({"config": "Action=abort", "extraArgs": ["--dry-run"]}, []),
        ):
            rights = containers_of(self.pod(**values))["jhang"]["securityContext"]
            self.assertEqual(rights["capabilities"]["add"], CAPABILITIES + added)

    def test_bad_values_are_refused(self):
        for values, message in (
            ({"image": {}}, "packaging/image/build.*--set image.repository="),
            ({"image": {"repository": "localhost:5000/jhang:0.1.0"}}, "--set image.tag="),
            ({"tolerashuns": []}, "tolerashuns"),
            ({"metrics": {"enable": True}}, "'enable'"),
            ({"metrics": {"podMonitor": {"enabled": True}}}, "--set metrics.enabled=true"),
            ({"metrics": {"runAsUser": 0}}, "runAsUser"),
            ({"resources": {"limit": {}}}, "'limit'"),
            ({"config": {"Threshold": "5s"}}, "config.*string"),
            ({"seccompProfile": {"type": "unconfined"}}, "Unconfined"),
        ):
            with self.subTest(values):
                self.assertRegex(self.refusal(**values), message)

    def test_metrics_are_announced_in_one_way(self):
        self.assertNotIn("exporter", containers_of(self.pod()))
        annotations = self.pod(metrics={"enabled": True, "port": 9200})["metadata"]["annotations"]
        self.assertEqual((annotations["prometheus.io/scrape"], annotations["prometheus.io/port"]), ("true", "9200"))

        objects = self.render(metrics=OPERATOR)
        pod, monitor = pod_of(objects["DaemonSet"]), objects["PodMonitor"]["spec"]
        self.assertNotIn("prometheus.io/scrape", pod["metadata"]["annotations"])
        self.assertEqual(monitor["selector"]["matchLabels"], pod["metadata"]["labels"])
        [endpoint] = monitor["podMetricsEndpoints"]
        self.assertIn(endpoint["port"], by_name(containers_of(pod)["exporter"]["ports"]))
        self.assertIn({"sourceLabels": ["__meta_kubernetes_pod_node_name"], "targetLabel": "node"},
                      endpoint["relabelings"])

    def test_the_rule_has_every_alert(self):
        groups = self.render(metrics=OPERATOR)["PrometheusRule"]["spec"]["groups"]
        self.assertEqual([rule["alert"] for group in groups for rule in group["rules"]],
                         re.findall(r"- alert: (\w+)", (CHART / "alerts.yml").read_text()))


def install(cluster, namespace, **values):
    """Installs or upgrades the release `jhang`, and returns helm's CompletedProcess."""
    result = run("helm", "upgrade", "--install", "jhang", CHART, f"--namespace={namespace}", "--create-namespace",
                 "--values=-", input=json.dumps(IMAGE | values), sandbox=cluster, timeout=300)
    assert result.returncode == 0, result.stderr
    return result


@needs_root
class ApiServer(unittest.TestCase):
    """Its node is only an object, so pods are admitted but do not run."""

    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.enterClassContext(Cluster())
        labels = {"kubernetes.io/os": "linux", "pool": "java"}
        cls.cluster.create({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "node1", "labels": labels},
                            "spec": {"taints": [{"key": "java", "effect": "NoSchedule"}]}})
        cls.cluster.kubectl("taint", "node", "node1", "node.kubernetes.io/not-ready-")

    def pod_in(self, namespace):
        return wait_until(lambda: self.cluster.get("pods", "-n", namespace)["items"], "a pod", 300, 1)[0]

    def test_every_setting_reaches_the_pod(self):
        self.assertEqual(install(self.cluster, "full", **EVERY_SETTING).stderr, "")  # no warning of an unknown field
        pod = self.pod_in("full")
        jhang, exporter = (containers_of(pod)[name] for name in ("jhang", "exporter"))
        for key in ("imagePullSecrets", "priorityClassName"):
            self.assertEqual(pod["spec"][key], EVERY_SETTING[key])
        for key, found in (("extraArgs", jhang["args"]), ("extraEnv", jhang["env"]),
                           ("extraVolumes", pod["spec"]["volumes"]), ("extraVolumeMounts", jhang["volumeMounts"]),
                           ("tolerations", pod["spec"]["tolerations"])):
            self.assertIn(EVERY_SETTING[key][0], found)
        self.assertEqual(pod["spec"]["nodeSelector"], {"kubernetes.io/os": "linux", "pool": "java"})
        self.assertEqual((pod["metadata"]["labels"]["team"], pod["metadata"]["annotations"]["note"]), ("7", "true"))
        self.assertEqual(jhang["resources"]["limits"], {"memory": "3Gi"})
        self.assertEqual(exporter["securityContext"]["runAsUser"], 1000900000)
        self.assertEqual(self.cluster.get("configmap", "jhang", "-n", "full")["data"],
                         {"jhang.conf": EVERY_SETTING["config"]})

    def test_only_a_changed_configuration_starts_a_rollout(self):
        generations = []
        for config in ("Threshold=10s", "Threshold=10s", "Threshold=20s"):
            install(self.cluster, "rollout", config=config)
            generations.append(self.cluster.get("daemonset", "jhang", "-n", "rollout")["metadata"]["generation"])
        self.assertEqual(generations, [1, 1, 2])

    def test_the_notes_get_it_past_pod_security(self):
        labels = {"pod-security.kubernetes.io/enforce": "baseline"}
        self.cluster.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "strict", "labels": labels}})
        notes = install(self.cluster, "strict").stdout
        wait_until(lambda: "violates PodSecurity" in self.cluster.kubectl("events", "-n", "strict"), "a refusal", 300, 1)
        self.cluster.kubectl(*shlex.split(re.search(r"kubectl (label .*)", notes)[1]))
        self.assertTrue(self.pod_in("strict")["spec"]["hostPID"])


DEADLOCK = Scenario("native-deleted-library")
JAVA = "java -Xint -Xmx32m -XX:+UseSerialGC -XX:-UsePerfData -Djava.library.path=. Main"
JAVA_PATHS = ("/usr", "/etc/java-17-openjdk", "/etc/alternatives")
PATIENCE = 600


def make_images(folder):
    build_image(folder / "jhang.tar")
    make_app_image(folder / "app.tar", deadlock=DEADLOCK, puppet=PUPPET)
    with scratch_folder() as root:
        output_of(SUPPORT / "make-image", root, "localhost/node-exporter:1", folder / "exporter.tar",
                  "/usr/bin/prometheus-node-exporter")


def java_pod(name, program, script, **container):
    """The guest's JDK runs a copy of the program, as a user that the node does not know. /tmp/input is its stdin."""
    return {
        "apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": "shop"},
        "spec": {
            "restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "automountServiceAccountToken": False,
            "securityContext": {"runAsUser": 4321, "runAsGroup": 4321, "runAsNonRoot": True},
            "volumes": [{"name": f"v{i}", "hostPath": {"path": path}} for i, path in enumerate(JAVA_PATHS)],
            "containers": [{
                "name": "app", "image": "localhost/app:1", "workingDir": "/tmp",
                "command": ["sh", "-c", f"cp /{program}/* . && mkfifo input && exec <>input && {script}"],
                "volumeMounts": [{"name": f"v{i}", "mountPath": path, "readOnly": True}
                                 for i, path in enumerate(JAVA_PATHS)],
                **container,
            }],
        },
    }


@needs_root
@long_form
class Node(unittest.TestCase):
    """Each test starts its own JVMs, and installs the chart as it needs it."""

    time_limit = 7200

    @classmethod
    def setUpClass(cls):
        share = cls.enterClassContext(scratch_folder())
        (share / "images").mkdir()
        make_images(share / "images")
        PUPPET.install(share)
        cls.cluster = cls.enterClassContext(Cluster(share))
        cls.cluster.kubectl("create", "namespace", "shop")

    def until(self, condition, what):
        return wait_until(condition, what, PATIENCE, 2)

    def logs(self, *arguments):
        """Empty until the container has started."""
        return run("kubectl", "logs", *arguments, sandbox=self.cluster, timeout=PATIENCE).stdout

    def start(self, name, program, script=f"exec {JAVA}", **container):
        self.cluster.create(java_pod(name, program, script, **container))
        self.addCleanup(self.cluster.kubectl, "delete", "pod", "-n", "shop", "--ignore-not-found", name)
        self.until(lambda: "READY" in self.logs("-n", "shop", name), f"the JVM of {name}")

    def install(self, config="", **values):
        notes = install(self.cluster, "watch", config=f"Interval=2s\nThreshold=6s\n{config}", **values).stdout
        self.await_rollout()
        return notes

    def await_rollout(self):
        self.cluster.kubectl("rollout", "status", "-n", "watch", "daemonset/jhang", f"--timeout={PATIENCE}s")

    def own_pod(self):
        [pod] = self.cluster.get("pods", "-n", "watch")["items"]
        return pod

    def log(self):
        return self.logs("-n", "watch", "daemonset/jhang")

    def entries(self, name):
        """Those in the log of jhang's pod that are about this pod or unit."""
        entries = (json.loads(line) for line in self.log().splitlines() if line.startswith("{"))
        return [entry for entry in entries if name in (entry["process"].get("pod"), entry["process"].get("unit"))]

    def report_on(self, name):
        return self.until(lambda: self.entries(name), f"a report on {name}")[0]

    def journal(self, pod):
        text = self.cluster.on_node(f"journalctl --sync; journalctl -q --all -o json JHANG_POD={pod}")
        return [json.loads(line) for line in text.splitlines()]

    def let_a_later_hang_be_reported(self, name):
        """By then jhang would have reported every earlier one."""
        self.start(name, "puppet", f"exec {JAVA} deadlock")
        self.report_on(name)

    def test_a_deadlock_is_reported_once_and_by_name(self):
        self.start("calm", "puppet")
        self.start("cart", "deadlock")
        notes = self.install(metrics={"enabled": True, "image": {"repository": "localhost/node-exporter", "tag": "1"}})
        report = self.report_on("cart")
        self.assertEqual(report_faults(DEADLOCK, report), [])
        self.assertEqual([report["process"][key] for key in ("host", "namespace", "pod", "container", "uid")],
                         ["node1", "shop", "cart", "app", 4321])
        [entry] = self.until(lambda: self.journal("cart"), "the journal's copy")
        self.assertEqual(report_in(entry)["id"], report["id"])
        text = run("bash", "-c", re.search(r"kubectl logs .*\n.*", notes)[0], sandbox=self.cluster, timeout=PATIENCE)
        self.assertRegex(text.stdout + text.stderr, "^DEADLOCK in .*pod shop/cart, container app")
        print(text.stdout, file=sys.stderr)

        scrape = f"busybox wget -qO- http://{self.own_pod()['status']['podIP']}:9100/metrics || true"
        self.until(lambda: re.search(r'^jhang_hang_age_seconds\{.*jvm_pod="cart"', self.cluster.on_node(scrape), re.M),
                   "the hang's metric")
        metrics = self.cluster.on_node(scrape)
        self.assertIn("\njhang_jvms_watched 2\n", metrics)
        self.assertIn("\nnode_textfile_scrape_error 0\n", metrics)
        self.assertNotIn("node_cpu", metrics)
        self.assertEqual((len(self.entries("cart")), self.entries("calm")), (1, []))

        def status():
            return by_name(self.own_pod()["status"]["containerStatuses"])["jhang"]

        self.cluster.on_node(f"ctr -n k8s.io tasks kill --signal KILL {status()['containerID'].rpartition('/')[2]}")
        self.until(lambda: status()["restartCount"] and status()["ready"], "the container's restart")
        self.let_a_later_hang_be_reported("after-restart")
        self.assertEqual(self.entries("cart"), [])

        self.cluster.kubectl("rollout", "restart", "-n", "watch", "daemonset/jhang")
        self.await_rollout()
        self.let_a_later_hang_be_reported("after-replacement")
        self.assertEqual((self.entries("cart"), len(self.journal("cart")), self.journal("calm")), ([], 1, []))

    @contextlib.contextmanager
    def no_journal(self):
        self.cluster.on_node("mv /run/systemd/journal /run/systemd/journal.away")
        try:
            yield
        finally:
            self.cluster.on_node("rm -rf /run/systemd/journal; mv /run/systemd/journal.away /run/systemd/journal")

    def test_it_reports_and_acts_without_a_journal(self):
        with self.no_journal():
            self.install("[JVM]\nNamespace=shop\nPod=doomed\nAction=kill", allowActions=True)
            self.start("doomed", "puppet", f"exec {JAVA} deadlock")
            self.assertEqual(self.report_on("doomed")["findings"][0]["kind"], "deadlock")
            self.cluster.kubectl("wait", "-n", "shop", "pod/doomed", f"--timeout={PATIENCE}s",
                                 "--for=jsonpath={.status.containerStatuses[0].state.terminated.exitCode}=137")
            self.assertNotIn("journal", self.log())
        self.assertEqual(self.journal("doomed"), [])

    def test_it_sees_a_jvm_of_the_node_itself(self):
        self.install()
        self.cluster.on_node("mkdir /srv/agent; cp *.class *.so /srv/agent; "
                             f"systemd-run -q --unit=agent --uid=nobody --working-directory=/srv/agent {JAVA} deadlock")
        self.addCleanup(self.cluster.on_node, "systemctl stop agent")
        self.assertEqual(self.report_on("agent.service")["findings"][0]["kind"], "deadlock")

    def test_a_bad_line_stops_the_rollout(self):
        install(self.cluster, "typo", config="Treshold=5s")
        self.addCleanup(output_of, "helm", "uninstall", "-n", "typo", "jhang", sandbox=self.cluster)
        self.until(lambda: "Treshold" in self.cluster.kubectl("describe", "pods", "-n", "typo"), "the complaint")
        self.assertEqual(self.cluster.get("pods", "-n", "typo")["items"][0]["status"]["phase"], "Pending")

    def start_watched(self, name, **options):
        self.start(name, "puppet", **options)
        self.until(lambda: re.search(f"watching.*/{name}/", self.log()), f"jhang to find {name}")

    def tell(self, name, command):
        """This shell may die with the container."""
        run("kubectl", "exec", "-n", "shop", name, "--", "sh", "-c", f"echo {command} >input", sandbox=self.cluster,
            timeout=PATIENCE)

    def test_deaths_are_reported_but_not_a_deletion(self):
        self.install(journal=False)
        self.start_watched("retired")
        self.cluster.kubectl("delete", "pod", "-n", "shop", "retired")

        self.start_watched("greedy", resources={"limits": {"memory": "128Mi"}})
        self.tell("greedy", "leak")
        self.assertEqual(self.report_on("greedy")["oom"]["limit"], 128 << 20)

        # As the first process of its container, it would not get its own SIGABRT.
        self.start_watched("brittle", script=f"{JAVA}; exit")
        self.tell("brittle", "abort")
        self.assertEqual(self.report_on("brittle")["findings"][0]["signal"], "SIGABRT")
        self.assertEqual(self.entries("retired"), [])

    def test_kubectl_debug_dumps_one_pod(self):
        self.start("other", "puppet")
        self.start("stuck", "deadlock")
        self.cluster.kubectl("debug", "-n", "shop", "stuck", f"--image=localhost/jhang:{VERSION}", "--target=app",
                             "--container=dump", "--profile=general", f"--custom={DEBUG_PROFILE}", "--",
                             "jhang", "--all-jvms", "--format=json")
        self.cluster.kubectl("wait", "-n", "shop", "pod/stuck", f"--timeout={PATIENCE}s",
                             "--for=jsonpath={.status.ephemeralContainerStatuses[0].state.terminated.exitCode}=4")
        self.assertEqual(report_faults(DEADLOCK, json.loads(self.logs("-n", "shop", "stuck", "-c", "dump"))), [])
