"""PostgreSQL, from the PATH or from where Debian puts it."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

import psycopg
from servers.launch import HOST, Server

# It refuses to run as root.
_AS_NOBODY = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] if os.geteuid() == 0 else []


class Postgres(Server):
    def __enter__(self):
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        assert initdb, "These tests need PostgreSQL's server."
        self._programs = Path(initdb).resolve().parent
        # pytest's own folders are closed to other users.
        self._data = tempfile.mkdtemp(prefix="postgres-")
        if _AS_NOBODY:
            shutil.chown(self._data, "nobody")
        command = [*_AS_NOBODY, initdb, "--no-sync", "--auth=trust", "--encoding=UTF8", "--username=factloom"]
        subprocess.run([*command, self._data], check=True, capture_output=True, cwd=self._data)
        return super().__enter__()

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self._data, ignore_errors=True)

    @property
    def url(self):
        return f"postgresql://factloom@{HOST}:{self.port}/postgres"

    def command(self):
        # Without fsync a commit still survives the server's death, if not the machine's.
        options = ["-h", HOST, "-p", self.port, "-k", "", "-c", "fsync=off", "-c", "max_connections=200"]
        return [*_AS_NOBODY, "env", "--chdir=/", self._programs / "postgres", "-D", self._data, *options]

    def is_ready(self):
        return subprocess.run([self._programs / "pg_isready", "--quiet", "--dbname", self.url]).returncode == 0

    def kill(self):
        # Each connection has a process in a group of its own. This signal ends them all at once, with no checkpoint.
        if self._process.poll() is None:
            self._process.send_signal(3)
            self._process.wait()


def empty_record(url):
    """The URL of a new schema on that server."""
    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {name}")
    return f"{url}{'&' if '?' in url else '?'}options={quote(f'-csearch_path={name}', safe='')}"
