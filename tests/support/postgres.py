"""A private PostgreSQL server, on a Unix socket in a temporary folder."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest


def _server_programs():
    """The folder that holds initdb: by PATH, by pg_config, or where Debian puts it."""
    folders = [Path(found).parent] if (found := shutil.which("initdb")) else []
    if shutil.which("pg_config"):
        asked = subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True)
        folders.append(Path(asked.stdout.strip()))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    for folder in folders:
        if (folder / "initdb").is_file() and (folder / "pg_ctl").is_file():
            return folder
    pytest.fail("These tests need PostgreSQL's initdb and pg_ctl: apt-get install postgresql")


@pytest.fixture(scope="session")
def postgres():
    """A psycopg connection to an empty server. Tests that use it are marked `service`."""
    import psycopg

    programs = _server_programs()
    # The server refuses to run as root, and pytest's own folders are closed to other users.
    owner = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="logictree-pg-") as folder:
        if owner:
            shutil.chown(folder, owner)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            done = subprocess.run(command, user=owner, cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr

        run("initdb", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        options = f"-c listen_addresses='' -k '{folder}' -p 5432 -c fsync=off -c jit=off"
        run("pg_ctl", "start", "-w", "-l", f"{folder}/log", "-o", options)
        try:
            address = {"host": folder, "port": 5432, "user": "tester", "dbname": "postgres"}
            with psycopg.connect(**address, autocommit=True) as connection:
                yield connection
        finally:
            run("pg_ctl", "stop", "-w", "-m", "immediate")
