"""Real servers on loopback, and load for them."""

import contextlib
import re
import shutil
import signal
import socket
import time
from pathlib import Path

from common import BENCH
from support import AS_NOBODY, background, run, scratch_folder, wait_until
from timing import bench_scenario

TOMCAT_HOME = "/usr/share/tomcat10"
WARM_UP_SECONDS = 10
JETTY_PACKAGES = ["wrk", "libjetty9-java", "libhikaricp-java", "libpostgresql-jdbc-java", "postgresql"]


def announced_port(process):
    return wait_until(lambda: re.search(r"PORT (\d+)\n", process.stdout()), "a port")[1]


def start_tomcat(stack, jdk, **env):
    """Returns the JVM and its port."""
    base = stack.enter_context(scratch_folder())
    shutil.copytree(BENCH / "tomcat", base, dirs_exist_ok=True)
    env.update(JAVA_HOME=str(jdk.home), CATALINA_HOME=TOMCAT_HOME, CATALINA_BASE=str(base))
    (base / "temp").mkdir()
    jvm = stack.enter_context(background(f"{TOMCAT_HOME}/bin/catalina.sh", "run", env=env))
    return jvm, wait_until(lambda: re.search(r"Starting ProtocolHandler.*-auto-1-(\d+)", jvm.stderr()), "Tomcat")[1]


def start_postgres(stack):
    tools = max(Path("/usr/lib/postgresql").glob("*/bin"))
    folder = stack.enter_context(scratch_folder())
    folder.chmod(0o777)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    run(*AS_NOBODY, tools / "initdb", "--auth=trust", "--username=shop", folder / "data", cwd=folder, check=True)
    options = ["-D", folder / "data", "-h", "127.0.0.1", "-p", port, "-k", ""]
    server = stack.enter_context(background(*AS_NOBODY, tools / "postgres", *options, cwd=folder))
    wait_until(lambda: "ready to accept connections" in server.stderr(), "PostgreSQL")
    stack.callback(server.stop, signal.SIGINT)
    return server, port


def start_jetty(stack, jdk, postgres_port, *arguments):
    """Returns the JVM and its URL."""
    database = f"jdbc:postgresql://127.0.0.1:{postgres_port}/postgres?user=shop"
    jvm = stack.enter_context(bench_scenario("shop").start(jdk, [database, *arguments]))
    return jvm, f"http://127.0.0.1:{announced_port(jvm)}/"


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


def start_loaded_jetty(stack, jdk, connections, *arguments):
    """Returns the JVM, once its code is compiled and its pool of threads has grown."""
    jvm, url = start_jetty(stack, jdk, start_postgres(stack)[1], *arguments)
    stack.enter_context(load(connections, url))
    time.sleep(WARM_UP_SECONDS)
    return jvm
