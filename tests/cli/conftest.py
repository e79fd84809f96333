import pytest
from click.testing import CliRunner

from taskorder.cli import main


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
