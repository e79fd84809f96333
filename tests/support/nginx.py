"""nginx with the configuration that docs/deployment.md gives. Only its ports and its certificate are our own."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.server import free_port

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
DEPLOYMENT = Path(__file__).parents[2] / "docs" / "deployment.md"

_CERTIFY = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=forms.example.org"
_SURROUNDINGS = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    include taskorder.conf;
}
"""


@contextmanager
def proxy(folder, upstream_ports):
    """Gives its URL."""
    port = free_port()
    [configuration] = re.findall(r"```nginx\n(.*?)```", DEPLOYMENT.read_text(encoding="utf-8"), re.DOTALL)
    our_own = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "server 127.0.0.1:8501;": " ".join(f"server 127.0.0.1:{each};" for each in upstream_ports),
        "/etc/ssl/certs/": "",
        "/etc/ssl/private/": "",
    }
    for documented, ours in our_own.items():
        assert documented in configuration
        configuration = configuration.replace(documented, ours)
    (folder / "taskorder.conf").write_text(configuration)
    (folder / "nginx.conf").write_text(_SURROUNDINGS)
    certify = [*_CERTIFY.split(), "-out", "forms.pem", "-keyout", "forms.key"]
    subprocess.run(certify, cwd=folder, check=True, capture_output=True)
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.02)
            assert process.poll() is None, "nginx did not start."
            yield f"https://127.0.0.1:{port}"
        finally:
            process.kill()
