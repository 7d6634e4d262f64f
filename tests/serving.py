"""A real `factloom serve`, on a free loopback port."""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2

import factloom


@dataclass
class Server:
    home: Path
    url: str
    token: str
    """An admin's, of the default workspace."""
    process: subprocess.Popen
    log: Path
    """Its standard error."""

    @property
    def link(self):
        return f"{self.url}/?token={self.token}"

    def new_token(self, role="read", workspace="default"):
        with factloom.open(self.home, workspace=workspace) as kb:
            return kb.create_token(role, role).secret

    def open(self, collection="default", token=None, **options):
        return factloom.open(self.url, collection, token=token or self.token, **options)

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token or self.token}"}
        return httpx2.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False)


@contextmanager
def serving(home, *arguments, **settings):
    """`arguments` follow `serve`. Each of the `settings` is given as a variable."""
    home = Path(home)
    home.parent.mkdir(parents=True, exist_ok=True)
    log = home.with_name(f"{home.name}.log")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FACTLOOM_")}
    environment |= {f"FACTLOOM_{name.upper()}": str(value) for name, value in settings.items()}
    command = [sys.executable, "-m", "factloom", "--home", home, "serve", "--port", "0", *arguments]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        try:
            url, _, token = process.stdout.readline().strip().partition("/?token=")
            assert token, log.read_text()
            yield Server(home, url, token, process, log)
        finally:
            process.terminate()
            try:
                process.wait(60)
            finally:
                process.kill()
