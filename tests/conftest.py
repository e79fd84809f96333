import fcntl
import gc
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

import taskorder
from taskorder.runtime import startup
from taskorder.runtime.progress import silent
from taskorder.store import schema
from taskorder.store.database import FILE_NAME
from taskorder.tables.options import ReadOptions
from taskorder.team.job import State
from taskorder.workspace import Workspace, importing, learning
from taskorder.workspace.backups import restore
from tests.support import samples
from tests.support.postgres import PROGRAMS, Postgres

NO_REFERENCE_DATA = "TASKORDER_REFERENCE_DATA does not name the folder of reference data."
# Folders and files that are about the store, its SQL or its locking. Any other test asks with the marker.
ON_BOTH_DATABASES = (
    "tests/store/",
    "tests/released/",
    "tests/api/test_locked_database.py",
    "tests/workspace/test_durability.py",
    "tests/workspace/test_queue.py",
    "tests/workspace/test_records.py",
    "tests/workspace/changesets/test_any_sequence.py",
    "tests/workspace/changesets/test_erasing.py",
    "tests/workspace/changesets/test_staging.py",
    "tests/workspace/changesets/test_undoing.py",
)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--both-databases", action="store_true", help="Run every test of a workspace on Postgres too.")


def pytest_configure(config):
    config.addinivalue_line("markers", "both_databases: its `workspace` is on SQLite, and then on Postgres")


def pytest_collection_finish():
    """Or each full collection of garbage would search every library and every test."""
    startup.collect_less_often()
    gc.freeze()


def pytest_generate_tests(metafunc):
    test = metafunc.definition
    names_its_own = any("workspace" in mark.args[0] for mark in test.iter_markers("parametrize"))
    if "database_kind" in metafunc.fixturenames and not names_its_own:
        wants_both = (
            test.get_closest_marker("both_databases")
            or test.nodeid.startswith(ON_BOTH_DATABASES)
            or metafunc.config.getoption("both_databases")
        )
        metafunc.parametrize("database_kind", ["sqlite", "postgres"] if wants_both else ["sqlite"], indirect=True)


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and parallel workers must agree on the tests' names."""
    return argname if isinstance(val, bytes) else None


def fail_a_skip_in_ci(report):
    """Outside data is no part of a clone, so only its tests may be skipped."""
    if report.skipped and os.environ.get("CI") and NO_REFERENCE_DATA not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"In CI a skip fails. {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_a_skip_in_ci((yield))


@pytest.fixture(autouse=True)
def never_the_users_own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TASKORDER_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("TASKORDER_DATABASE", raising=False)


@pytest.fixture(scope="session")
def reference_data():
    if not os.environ.get("TASKORDER_REFERENCE_DATA"):
        pytest.skip(NO_REFERENCE_DATA)
    return Path(os.environ["TASKORDER_REFERENCE_DATA"])


@pytest.fixture
def read(tmp_path):
    """Read text, bytes or rows as a file."""

    def read(content, **options):
        path = tmp_path / "table.csv"
        if isinstance(content, list):
            samples.write_csv(path, content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return taskorder.read_records(path, **options)

    return read


@pytest.fixture(scope="session")
def repairs_file(tmp_path_factory):
    return samples.write_csv(tmp_path_factory.mktemp("tables") / "repairs.csv", samples.repairs())


@pytest.fixture(scope="session")
def assistant(repairs_file):
    return taskorder.train(taskorder.read_records(repairs_file))


@pytest.fixture(scope="session")
def trained_home(tmp_path_factory, repairs_file):
    """A home to copy, with the forms "repairs" (id 1) and "awkward" (id 2) trained."""
    folder = tmp_path_factory.getbasetemp()
    home = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "trained"
    with home.with_suffix(".lock").open("w") as lock:  # the first parallel worker trains it for all
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not home.exists():
            train_home(tmp_path_factory.mktemp("training"), repairs_file).rename(home)
    return home


def train_home(home, repairs_file):
    workspace = Workspace(home)
    for file in (repairs_file, samples.write_csv(repairs_file.with_name("awkward.csv"), samples.awkward())):
        learning.train_form(
            workspace, silent, importing.open_file(workspace, importing.File.at(file), ReadOptions()).stored.id
        )
    workspace.close()
    return home


@pytest.fixture
def home(trained_home, tmp_path):
    return shutil.copytree(trained_home, tmp_path / "home")


@pytest.fixture(scope="session")
def postgres(trained_home):
    """A server of our own. Its database "trained" is the trained home, restored from a backup."""
    if PROGRAMS is None:
        pytest.skip("These tests need Postgres installed (Debian: apt install postgresql).")
    with Postgres() as server:
        with closing(Workspace(server.create("trained"))) as workspace:
            restore(workspace, trained_home / FILE_NAME)
        yield server


@pytest.fixture
def database_kind(request):
    return getattr(request, "param", None)


@pytest.fixture
def workspace(request, database_kind, home, monkeypatch):
    """The trained forms, on SQLite or on each database. Commands, routes and servers find it in the environment."""
    if getattr(request, "param", database_kind) == "postgres":
        monkeypatch.setenv("TASKORDER_DATABASE", request.getfixturevalue("postgres").create(template="trained"))
    with closing(Workspace.locate()) as opened:
        yield opened
        with opened.writing() as transaction:  # a job would go on beside the next tests, but ends when its row is gone
            transaction.execute(schema.jobs.delete().filter_by(state=State.RUNNING))
