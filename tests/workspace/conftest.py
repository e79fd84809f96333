import pytest

from tests.support.tickets import Tickets


@pytest.fixture
def tickets(workspace):
    """T-1 has the crew Blue, T-2 a blank, and T-3 Red."""
    return Tickets(workspace)
