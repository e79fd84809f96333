"""Tasks for the job runner's tests. A worker process imports them by name."""

import os
import time
from pathlib import Path

from taskorder.errors import InputError


def double(workspace, progress, number):
    return {"double": 2 * number, "process": os.getpid()}


def refuse(workspace, progress):
    raise InputError("The table is too small.")


def die(workspace, progress):
    os._exit(9)


def linger(workspace, progress, pid_file):
    Path(pid_file).write_text(str(os.getpid()))
    progress(0.25, "Lingering")
    time.sleep(60)


def wait_for(workspace, progress, file):
    while not Path(file).exists():
        progress(time.monotonic() % 1, "Waiting")
        time.sleep(0.05)


def name_form(workspace, progress, form_id):
    return f"form {form_id}"


def refuse_form(workspace, progress, form_id):
    refuse(workspace, progress)
