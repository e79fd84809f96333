"""The real app in a process of its own, and a real browser to look at it. The benchmarks use these too."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
TASKORDER = [sys.executable, "-m", "taskorder"]
STARTED = []


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    def __init__(self, home, command=(*TASKORDER, "app", "--no-browser"), port_flag="--port", **process_options):
        self.home, self.port = home, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._command = [*command, port_flag, str(self.port), *(["--home", str(home)] if home else [])]
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._read_to = 0
        self._options = {"stdout": subprocess.DEVNULL, "stderr": self._log} | process_options
        STARTED.append(self)

    def new_log(self):
        """What it has written to standard error since this was last asked."""
        written = os.pread(self._log.fileno(), 10**7, self._read_to)
        self._read_to += len(written)
        return written.decode(errors="replace")

    def start(self):
        environment = {
            "TASKORDER_PREPARE": "0",
            **self._options.get("env", os.environ),
        }  # no work that nobody asked for
        self.process = subprocess.Popen(self._command, **self._options | {"env": environment})
        deadline = time.monotonic() + 90
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as probe:
                if probe.getsockname() != probe.getpeername():  # with no listener, a socket can meet itself
                    return self
            time.sleep(0.02)
        self.kill()
        raise AssertionError(f"The server did not start. {self.new_log()}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()
        if self.home:  # jobs outlive their server, but end when their row is gone
            with closing(sqlite3.connect(self.home / "taskorder.db", timeout=60)) as connection, connection:
                connection.execute("DELETE FROM jobs WHERE state = 'running'")
