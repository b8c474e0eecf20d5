"""Real servers on loopback, and load for them."""

import contextlib
import re
import shutil
import signal

from common import BENCH
from support import background, scratch_folder, wait_until

TOMCAT_HOME = "/usr/share/tomcat10"


def start_tomcat(stack, jdk, **env):
    """Returns the JVM and its port."""
    base = stack.enter_context(scratch_folder())
    shutil.copytree(BENCH / "tomcat", base, dirs_exist_ok=True)
    env.update(JAVA_HOME=str(jdk.home), CATALINA_HOME=TOMCAT_HOME, CATALINA_BASE=str(base))
    (base / "temp").mkdir()
    jvm = stack.enter_context(background(f"{TOMCAT_HOME}/bin/catalina.sh", "run", env=env))
    return jvm, wait_until(lambda: re.search(r"Starting ProtocolHandler.*-auto-1-(\d+)", jvm.stderr()), "Tomcat")[1]


@contextlib.contextmanager
def load(connections, *urls):
    """Yields a function that ends the load, and returns how many requests were made and how many failed."""
    wrk = ["env", "--default-signal", "wrk", "--threads=1", f"--connections={connections}", "--duration=1000h"]
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(background(*wrk, "--timeout=60s", url)) for url in urls]

        def finish():
            for client in clients:
                client.stop(signal.SIGINT)
            summary = "".join(client.stdout() for client in clients)
            errors = re.findall(r"\d+\b", " ".join(re.findall(r"(?:Socket errors|responses):(.*)", summary)))
            return sum(map(int, re.findall(r"(\d+) requests in", summary))), sum(map(int, errors))

        yield finish
