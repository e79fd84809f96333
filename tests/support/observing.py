"""Teaching an assistant the sample repairs."""

from taskorder import Assistant
from taskorder.suggesting.memory import Observation
from tests.support import samples


def fresh(assistant):
    """A copy that can observe without changing the shared one."""
    return Assistant(assistant.state)


def taught(assistant, observations):
    return Assistant(assistant.state.taught(observations))


def finished(count, seed, **changes):
    """Repairs as `Entry.values` gives them."""
    rows = samples.repairs(count, seed)
    return [
        {name: cell if name == "report" else cell.split("|") for name, cell in row.items()} | changes for row in rows
    ]


def observations(assistant, rows, first_key=0, author=None):
    fields = assistant.state.form.fields
    return [
        Observation(key, tuple(field.parse(row.get(field.name)) for field in fields), author)
        for key, row in enumerate(rows, first_key)
    ]


def share_right(assistant, field):
    """Of some new repairs, how many have the field ticked exactly right, given all their other answers."""
    rows = finished(40, seed=99)
    return sum(assistant.start(row).suggest(field).preselected == row[field] for row in rows) / len(rows)


def offers(assistant):
    """Every probability along the proposals for a few texts."""
    entries = (assistant.start({"report": text}) for text in ("pump leak again", "valve", ""))
    return {
        (at, step.field, each.value): each.probability
        for at, entry in enumerate(entries)
        for step in entry.proposals(k=None)
        for each in step.suggestions
    }
