"""The command that serves the app."""

import errno
import runpy
import socket
import threading
import time
import tomllib
import webbrowser
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from taskorder.cli import options, sources, terminal
from taskorder.errors import InputError
from taskorder.runtime.locations import bundled, is_loopback
from taskorder.tables.options import ReadOptions

if TYPE_CHECKING:
    from taskorder.workspace import Workspace

LOOPBACK = "127.0.0.1"
USUAL_PORTS = range(8501, 8601)

# Streamlit also reads .streamlit/config.toml in the working and home folders, and STREAMLIT_* variables. Those
# belong to other apps, so whatever decides where ours is served, and to whom, is stated.
_SERVED_AS_STATED = {
    "global.developmentMode": False,
    "logger.hideWelcomeMessage": True,
    "logger.level": "warning",
    "server.allowedHosts": [],
    "server.baseUrlPath": "",
    "server.corsAllowedOrigins": [],
    "server.enableAgentApi": False,
    "server.enableCORS": True,
    "server.enableStaticServing": False,
    "server.enableXsrfProtection": True,
    "server.sslCertFile": "",
    "server.sslKeyFile": "",
}


@click.command()
@click.argument("file", required=False, type=options.PATH)
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="[default: the first free one from 8501]")
@click.option("--host", default=LOOPBACK, show_default=True, metavar="ADDRESS", help="The address to listen on.")
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="A name that people reach the app by. May be repeated."
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@sources.settings
@options.workspace_or_new
@options.reading
def app(
    workspace: "Workspace",
    file: Path | None,
    port: int | None,
    host: str,
    allow_host: tuple[str, ...],
    no_browser: bool,
    settings: Path | None,
    read_options: ReadOptions,
) -> None:
    """Serve the app. FILE is imported once, and opened as a form."""
    from taskorder.api.site import Site
    from taskorder.workspace import people

    if not all(map(is_loopback, (host, *allow_host))) and not people.everyone(workspace):
        raise InputError(
            "Anyone who can reach this computer could read and change the records. Make an account first, with "
            "the same --home or --database: taskorder user add NAME --role admin"
        )
    port = _free_port(host, port)
    opening_form = None
    if file:
        from taskorder.workspace import importing

        opened = importing.open_file(workspace, importing.File.at(file), read_options, sources.read_settings(settings))
        terminal.note(opened.report.notes)
        opening_form = opened.stored.form.name
    elif settings or read_options != ReadOptions():
        raise InputError("Options such as --text say how to read a file. Name the FILE too.")
    own_names = [] if is_loopback(host) else [host, socket.gethostname()]
    site = Site.of(workspace, *own_names, *allow_host, opening_form=opening_form)

    config = dict(_flattened(tomllib.loads(bundled(".streamlit/config.toml").read_text(encoding="utf-8"))))
    config |= _SERVED_AS_STATED | {"server.address": host, "server.port": port}
    reached_at = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    threading.Thread(target=_announce, args=(reached_at, port, not no_browser), daemon=True).start()
    with suppress(KeyboardInterrupt):
        runpy.run_path(str(bundled("app.py")), {"site": site})["app"].run(config=config)


def _free_port(host: str, wanted: int | None) -> int:
    for port in [wanted] if wanted else USUAL_PORTS:
        try:
            socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
        except OSError as error:
            failure = error
        else:
            return port
    if failure.errno == errno.EADDRINUSE:
        raise InputError(f"Port {port} is in use. Stop the program that uses it, or pick another with --port.")
    raise InputError(f"Cannot listen on {host}, port {port}: {failure.strerror}. Check --host and --port.")


def _announce(host: str, port: int, open_browser: bool) -> None:
    while True:
        with suppress(OSError), socket.create_connection((host, port)):
            break
        time.sleep(0.1)
    url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    click.echo(f"taskorder is running at {url} (Ctrl+C stops it)")
    if open_browser:
        webbrowser.open(url)


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        yield from _flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]
