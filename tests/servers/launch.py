"""Real servers for tests, on free loopback ports and with temporary data. Each kind is a small subclass of Server.

Their programs are fetched on first use, and kept in .tools/. TEST_<NAME>_URL, such as TEST_NEO4J_URL, points the
suites at a server that already runs.
"""

import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from shutil import rmtree

from filelock import FileLock

TOOLS = Path(__file__).parents[2] / ".tools"
HOST = "127.0.0.1"
_PATIENCE = 180


class Server:
    """As a context manager, it runs until the block ends."""

    scheme = ""
    ports_needed = 1

    def __init__(self, folder):
        self.folder = folder
        with ExitStack() as held:
            listeners = [held.enter_context(socket.create_server((HOST, 0))) for _ in range(self.ports_needed)]
            self.ports = [listener.getsockname()[1] for listener in listeners]
        self.port = self.ports[0]

    @property
    def url(self):
        return f"{self.scheme}://{HOST}:{self.port}"

    def command(self):
        """Fetches the program, writes its configuration, and says how to run it in the foreground, in `folder`."""
        raise NotImplementedError

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0

    def start(self):
        """After `kill`, it comes back on the same ports and with the same data."""
        log = self.folder / "server.log"
        command = [str(word) for word in self.command()]
        with log.open("a") as output:
            self._process = subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=output, process_group=0)
        deadline = time.monotonic() + _PATIENCE
        while not self.is_ready():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise AssertionError(f"{type(self).__name__} did not start:\n{log.read_text()[-4000:]}")
            time.sleep(0.05)

    def kill(self):
        """As a crash would: it gets no chance to save anything."""
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def restart(self):
        self.kill()
        self.start()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


@contextmanager
def url_of(kind, tmp_path_factory):
    """For tests that leave the server running. One that kills it starts its own."""
    if url := os.getenv(f"TEST_{kind.__name__.upper()}_URL"):
        yield url
        return
    with kind(tmp_path_factory.mktemp(kind.__name__)) as server:
        yield server.url


def tool(name, install):
    """A folder in .tools/, which `install(folder)` makes once. An install that was cut short is done again."""
    folder = TOOLS / name
    TOOLS.mkdir(exist_ok=True)
    with FileLock(TOOLS / f"{name}.lock"):
        if not (folder / ".installed").exists():
            rmtree(folder, ignore_errors=True)
            install(folder)
            (folder / ".installed").touch()
    return folder


def from_conda(name, *packages, pip=()):
    """The folder of a conda-forge environment. `pip` is what to install in it from the Python index."""

    def install(folder):
        create = ["micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix", folder]
        subprocess.run([*create, *packages], check=True)
        if pip:
            subprocess.run([folder / "bin" / "python", "-m", "pip", "install", "--quiet", *pip], check=True)

    return tool(name, install)


def from_maven(coordinates, bom=None):
    """The folder of jars for "group:artifact:version". `bom` is the coordinates of a list that pins their versions."""

    def dependency(text, more=""):
        group, artifact, version = text.split(":")
        names = f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>"
        return f"<dependencies><dependency>{names}{more}</dependency></dependencies>"

    def install(folder):
        pins = dependency(bom, "<type>pom</type><scope>import</scope>") if bom else ""
        folder.mkdir()
        (folder / "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion>"
            "<groupId>factloom</groupId><artifactId>tools</artifactId><version>0</version>"
            f"<dependencyManagement>{pins}</dependencyManagement>{dependency(coordinates)}</project>"
        )
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=jars"]
        subprocess.run(["mvn", "--batch-mode", "--quiet", *goal], cwd=folder, check=True)

    return tool("-".join(coordinates.split(":")[1:]), install) / "jars"


def java(jars, heap, *arguments, opens=()):
    """A command. `opens` are the JDK's own packages that the server reaches into, such as java.base/java.nio."""
    # A short-lived server gains nothing from the optimising compiler, which would take a core.
    frugal = [f"-Xmx{heap}", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.net.preferIPv4Stack=true"]
    opened = [f"--add-opens={package}=ALL-UNNAMED" for package in opens]
    return ["java", *frugal, *opened, "--class-path", jars / "*", *arguments]
