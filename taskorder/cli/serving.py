"""The command that serves the app."""

import os
import runpy
import socket
import threading
import time
import tomllib
import webbrowser
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from taskorder.cli import options, terminal
from taskorder.errors import InputError
from taskorder.locations import HOME_VARIABLE, OPENING_FORM_VARIABLE, bundled
from taskorder.tables.options import ReadOptions

HOST = "127.0.0.1"
USUAL_PORTS = range(8501, 8601)


@click.command()
@click.argument("file", required=False, type=options.PATH)
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="[default: the first free one from 8501]")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@options.home
@options.reading
def app(file: Path | None, port: int | None, no_browser: bool, home: Path | None, read_options: ReadOptions) -> None:
    """Serve the app on this computer. FILE is imported once, and opened as a form."""
    from taskorder.workspace import forms, open_workspace

    port = _free_port(port)
    if home:
        os.environ[HOME_VARIABLE] = str(home.expanduser().absolute())
    workspace = open_workspace()
    if file:
        stored, notes = forms.import_file(workspace, file, read_options)
        terminal.note(notes)
        os.environ[OPENING_FORM_VARIABLE] = stored.form.name
    elif read_options != ReadOptions():
        raise InputError("Options such as --text say how to read a file. Name the FILE too.")

    settings = dict(_flattened(tomllib.loads(bundled(".streamlit/config.toml").read_text(encoding="utf-8"))))
    settings |= {
        "server.address": HOST,
        "server.port": port,
        "logger.hideWelcomeMessage": True,
        "logger.level": "warning",
    }
    threading.Thread(target=_announce, args=(port, not no_browser), daemon=True).start()
    with suppress(KeyboardInterrupt):
        runpy.run_path(str(bundled("app.py")))["app"].run(config=settings)


def _free_port(wanted: int | None) -> int:
    for port in [wanted] if wanted else USUAL_PORTS:
        try:
            socket.create_server((HOST, port)).close()
        except OSError as error:
            reason = os.strerror(error.errno or 0)
        else:
            return port
    raise InputError(
        f"Cannot listen on port {port}: {reason}. Stop the program that uses it, or pick another with --port."
    )


def _announce(port: int, open_browser: bool) -> None:
    while True:
        with suppress(OSError), socket.create_connection((HOST, port)):
            break
        time.sleep(0.1)
    click.echo(f"taskorder is running at http://{HOST}:{port} (Ctrl+C stops it)")
    if open_browser:
        webbrowser.open(f"http://{HOST}:{port}")


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        yield from _flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]
