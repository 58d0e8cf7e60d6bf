"""A throwaway PostgreSQL server on loopback.

`python -m tests.support.postgres COMMAND...` runs a command with POSTGRES set to one, and removes it afterwards.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path


class Server:
    def __init__(self):
        self._programs = _programs()
        self._folder = Path(tempfile.mkdtemp(prefix="crawl-postgres-"))
        # PostgreSQL refuses to run as root.
        self._account = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self.password = secrets.token_hex(12)
        self.url = f"postgresql://crawl:{self.password}@127.0.0.1:{self._port}/postgres"

    def __enter__(self):
        try:
            (self._folder / "password").write_text(self.password)
            if self._account:
                for path in self._folder, self._folder / "password":
                    shutil.chown(path, "postgres")
            login = "--username=crawl", "--pwfile=password", "--auth=scram-sha-256"
            self._run("initdb", *login, "--encoding=UTF8", "--locale=C", "--no-sync")
            self.start()
        except BaseException:
            shutil.rmtree(self._folder)
            raise
        return self

    def __exit__(self, *error):
        if (self._folder / "data/postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -c unix_socket_directories="
        self._run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")

    def stop(self, mode="fast"):
        """The mode "immediate" is a crash."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def _run(self, program, *arguments):
        argv = [self._programs / program, "--pgdata=data", *arguments]
        done = subprocess.run(argv, cwd=self._folder, capture_output=True, text=True, **self._account)
        if done.returncode:
            raise RuntimeError(f"{program} failed:\n{done.stdout}{done.stderr}")


@contextmanager
def empty_schema(server):
    """The URL of a schema that is dropped afterwards. It is far quicker to make than a database."""
    name = f"test_{secrets.token_hex(8)}"
    execute(server, f"CREATE SCHEMA {name}")
    try:
        yield f"{server}{'&' if '?' in server else '?'}options=-csearch_path%3D{name}&application_name={name}"
    finally:
        execute(server, f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = '{name}'")
        execute(server, f"DROP SCHEMA {name} CASCADE")


def execute(url, sql):
    import psycopg  # the other tests run without it

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else []


def _programs():
    """Debian keeps the server's programs off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if found is None:
        raise RuntimeError("PostgreSQL is not installed. On Debian: apt-get install postgresql")
    return Path(found).resolve().parent


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Server() as server:
        code = subprocess.call(sys.argv[1:], env=os.environ | {"POSTGRES": server.url, "POSTGRES_REQUIRED": "1"})
    sys.exit(code)
