import json
import socket
import subprocess
import sys

import pytest

import taskorder
from taskorder.cli import main
from taskorder.runtime.locations import bundled


def test_inspect_prints_one_json_object(run, repairs_file):
    report = json.loads(run("inspect", repairs_file, "--json", "--records", "--ignore", "crew").stdout)
    assert (report["rows"], len(report["records"]), report["notes"]) == (400, 400, [])
    assert [field["kind"] for field in report["fields"]] == ["text", "single", "single", "multi", "ignored"]


def test_users_text_is_shown_and_not_obeyed(run, tmp_path):
    (tmp_path / "t.csv").write_text("mass [kg],[bold]x\n\x1b[31mred,:x:\n")
    printed = run("inspect", tmp_path / "t.csv").stdout
    assert all(text in printed for text in ("mass [kg]", "[bold]x", r"\x1b[31mred", ":x:"))


def test_train_writes_a_model_and_prints_its_order(run, repairs_file, tmp_path):
    printed = run("train", repairs_file, "-o", tmp_path / "m", "--text", "report").stdout
    assert [line.split(". ")[1] for line in printed.splitlines()] == taskorder.load(tmp_path / "m").order


def test_export_gives_back_what_was_imported(run, home, repairs_file, tmp_path):
    marked = repairs_file.read_bytes().replace(b"crew", b'"crew"', 1)
    assert run("export", "repairs", "-o", tmp_path / "all.csv", "--home", home).exit_code == 0
    assert (tmp_path / "all.csv").read_bytes() == b"\xef\xbb\xbf" + marked
    run("export", "repairs", "-o", tmp_path / "new.csv", "--home", home, "--entered")
    assert (tmp_path / "new.csv").read_text("utf-8-sig") == 'report,system,part,symptoms,"crew"\n'


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["inspect", "absent.csv"], "Cannot read absent.csv"),
        (["app", "empty.csv"], "is empty"),
        (["app", "prose.csv"], "nothing to suggest"),
        (["train", "good.csv", "-o", "good.csv"], "would overwrite"),
        (["train", "good.csv", "-o", "absent/m"], "Cannot write"),
        (["export", "debain", "-o", "x.csv"], 'Did you mean "debian"'),
        (["export", "debian", "-o", "x.doc"], "End the name with .csv"),
    ],
)
def test_a_mistake_gives_one_message(run, home, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    for name, content in {"empty": "", "prose": "report\nthe pump leaks badly\n", "good": "a,b\nx,y\n"}.items():
        (tmp_path / f"{name}.csv").write_text(content)
    result = run(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


def test_a_busy_port_gives_one_message(run):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        result = run("app", "--port", listener.getsockname()[1])
    assert (result.exit_code, "pick another with --port" in result.stderr) == (1, True)


def test_help_loads_nothing_heavy():
    script = "import sys, taskorder.cli; print({'numpy', 'streamlit', 'sqlalchemy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_every_command_and_option_is_documented():
    manual = "".join(page.read_text(encoding="utf-8") for page in bundled("docs").glob("*.md"))
    for name, command in main.commands.items():
        assert f"`taskorder {name}" in manual
        assert [
            option.opts for option in command.params if option.opts[0][0] == "-" and option.opts[0] not in manual
        ] == []
