from dataclasses import replace

import pytest

from taskorder import TaskorderError
from taskorder.forms import edits
from taskorder.workspace import forms, records
from taskorder.workspace.changesets.reports import differences
from taskorder.workspace.updates import exchange
from tests.support.entering import CREW, REPAIRS, REPORT, answer, entered, latest, reopen, save, submit


def found(workspace, **wishes):
    return records.ids(workspace, REPAIRS, replace(records.ENTERED, **wishes), 99)


def test_search_and_filters(workspace):
    first = submit(workspace, "ann", report="100% of Pumpe_7 \0 ÖL a[1]*?", crew="Red")
    second = submit(workspace, "bob", report="1000 of pumpeX7", crew="Blue")
    red = forms.get(workspace, REPAIRS).form.fields[CREW].choices.value_id("Red")
    forms.edit_field(workspace, REPAIRS, CREW, lambda field: edits.renamed(field, red, "Crimson"))
    for wishes in (
        {"words": "100%"},
        {"words": "öl pumpe_"},
        {"words": "a[1]*?"},
        {"words": "*"},
        {"words": "crimson"},
        {"words": f"#{first}"},
        {"author": "ann"},
        {"values": [(CREW, red)]},
    ):
        assert found(workspace, **wishes) == [first]
    assert (found(workspace, words="of"), found(workspace, words="' OR 1=1 --")) == ([second, first], [])
    assert found(workspace, words="[" * 60_000) == found(workspace, words="p?mpe") == []


def test_a_search_passes_over_other_forms_deleted_records_and_earlier_pages(workspace):
    first, other = submit(workspace, report="zebra"), forms.named(workspace, "awkward")
    exchange.post(workspace, other.id, {other.form.evidence_fields[0].name: "zebra"}, None, None)
    deleted, last = submit(workspace, report="zebra"), submit(workspace, report="zebra")
    records.set_deleted(workspace, REPAIRS, latest(workspace, deleted), True, None)
    assert found(workspace, words="zebra") == [last, first]
    assert found(workspace, words="zebra", deleted=True) == [deleted]
    assert found(workspace, words="zebra", after_id=first) == [last]
    assert found(workspace, words="zebra", after_id=last) == []


def test_every_change_has_its_who_before_and_after(workspace):
    record_id = submit(workspace, "ann", report="pump", crew="Red")
    save(workspace, answer(workspace, reopen(workspace, record_id, "bob"), {CREW: ["Blue"]}))
    for deleted in (True, False):
        records.set_deleted(workspace, REPAIRS, latest(workspace, record_id), deleted, "cy")
        assert (len(entered(workspace)), len(found(workspace, deleted=True))) == (not deleted, deleted)
    versions = records.with_versions(workspace, REPAIRS, record_id)[1]
    assert [(version.author, version.content.deleted) for version in versions] == [
        ("ann", False),
        ("bob", False),
        ("cy", True),
        ("cy", False),
    ]
    [(field, *answers)] = differences(forms.get(workspace, REPAIRS).form, versions[0].content, versions[1].content)
    assert (field.name, *map(field.show, answers)) == ("crew", ["Red"], ["Blue"])


def test_a_record_that_changed_unseen_is_not_deleted(workspace):
    record_id = submit(workspace, report="pump")
    seen = latest(workspace, record_id)
    save(workspace, answer(workspace, reopen(workspace, record_id, "ann"), {REPORT: "by ann"}))
    with pytest.raises(TaskorderError, match="ann changed"):
        records.set_deleted(workspace, REPAIRS, seen, True, "cy")


@pytest.mark.parametrize("words", ["chaudiere", "CHAUDIÈRE", "won't", "won\u2019t"])
def test_search_ignores_accents_and_the_shape_of_quotes(workspace, words):
    record_id = submit(workspace, report="la chaudière won\u2019t start")
    assert records.ids(workspace, REPAIRS, records.Selection(words=words), 9) == [record_id]


def test_sorting_takes_in_every_record_and_counts_in_numbers(workspace):
    ids = [submit(workspace, report=text) for text in ("a 10", "Á 9")]
    form = forms.get(workspace, REPAIRS)
    assert records.sorted_ids(workspace, form, records.EVERY, records.Sorting(0), 2) == ids[::-1]
