import os

import httpx2

from tests.support.server import Server, free_port


def test_another_apps_streamlit_settings_do_not_move_ours(home, tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/config.toml").write_text(
        f"[server]\nport = {free_port()}\nbaseUrlPath = 'elsewhere'\nsslCertFile = 'a.pem'\nsslKeyFile = 'b.pem'\n"
        "[global]\ndevelopmentMode = true\n"
    )
    variables = {"STREAMLIT_SERVER_PORT": str(free_port()), "STREAMLIT_SERVER_BASE_URL_PATH": "other"}
    with Server(home, cwd=tmp_path, env=os.environ | variables) as server:
        assert httpx2.get(f"{server.url}/_stcore/health", timeout=60).text == "ok"
