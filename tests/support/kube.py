"""Container images, and throw-away Kubernetes clusters."""

import contextlib
import json
import re

from .process import background, output_of, scratch_folder
from .settings import ROOT, SUPPORT

VERSION = re.search(r"^  version: '(.+)'", (ROOT / "meson.build").read_text(), re.M)[1]
# Goes before a command that makes or reads the portable build, which has only one folder.
ONE_PORTABLE_BUILD = ["flock", ROOT / "packaging/portable"]


def build_image(archive):
    output_of(*ONE_PORTABLE_BUILD, "bash", "-c", 'cp "$("$0")" "$1"', ROOT / "packaging/image/build", archive)


def unpack_image(archive, root):
    """Returns the image's configuration."""
    with scratch_folder() as folder:
        image = f"{folder}/layout:copy"
        output_of("skopeo", "copy", f"oci-archive:{archive}", f"oci:{image}")
        output_of("umoci", "raw", "unpack", f"--image={image}", root)
        return json.loads(output_of("skopeo", "inspect", "--config", f"oci:{image}"))["config"]


def make_app_image(archive, **scenarios):
    """localhost/app:1 has each scenario in a folder of that name, and needs the guest's JDK mounted."""
    with scratch_folder() as root:
        for name, scenario in scenarios.items():
            (root / name).mkdir()
            scenario.install(root / name)
        output_of(SUPPORT / "make-image", root, "localhost/app:1", archive, "/usr/bin/env")


class Cluster(contextlib.ExitStack):
    """A control plane in private namespaces. Pass it as `sandbox=` to run helm or kubectl against it.

    With a `share`, it has a node too: see with-kubelet.
    """

    pids = False

    def __init__(self, share=None):
        super().__init__()
        self.rig = [SUPPORT / "with-kubelet", share] if share else [SUPPORT / "with-kube-api"]

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            settings = "^(PATH|KUBECONFIG|KUBECACHEDIR|NODE_FOLDER|NO_PROXY|no_proxy)="
            holder = stack.enter_context(background(*self.rig, "bash", "-c",
                                                    f"env | grep -E '{settings}'; echo READY; read -r"))
            holder.wait_for("READY", timeout=1800)
            self.settings = holder.stdout().splitlines()[:-1]
            self.network = f"/proc/{holder.pid}/ns/net"
            stack.callback(holder.popen.communicate, b"\n", timeout=60)
            self.push(stack.pop_all())
        return self

    def command(self, argv, cwd=None):
        return ["nsenter", f"--net={self.network}", "env", *self.settings, *argv]

    def kubectl(self, *arguments, **options):
        return output_of("kubectl", *arguments, sandbox=self, **options)

    def get(self, *arguments):
        return json.loads(self.kubectl("get", "--output=json", *arguments))

    def create(self, manifest):
        self.kubectl("create", "--filename=-", input=json.dumps(manifest))

    def on_node(self, script):
        return output_of("on-node", "bash", "-euc", script, sandbox=self)
