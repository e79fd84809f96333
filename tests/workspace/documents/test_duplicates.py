import uuid

import pytest

from taskorder.api import screens
from taskorder.suggesting.backlog.proposal import Proposal
from taskorder.workspace import records
from taskorder.workspace.filling import drafts
from taskorder.workspace.filling.drafts import Confirmation, Key
from taskorder.workspace.filling.walking import Passing
from tests.support import papers
from tests.support.backlog import code
from tests.support.entering import REPAIRS, submit
from tests.support.papers import bill

TYPED = {"supplier": "Alder Tools Ltd", "date": "2026-03-03", "total": "1200.00"}


def warned_of(workspace, form_id, answers):
    given = [Confirmation(str(field_id), field_id, answer) for field_id, answer in enumerate(answers) if answer]
    draft = drafts.confirm(workspace, Key(form_id, uuid.uuid4().hex), given)
    found = screens.screen(workspace, draft, "review", Passing.NONE)["review"]["duplicates"]
    return [(duplicate["record"], duplicate["likeness"]) for duplicate in found]


@pytest.mark.parametrize(
    ("content", "typed", "likeness"),
    [
        (bill(), ["Other", "2026-01-01", "5"], "file"),
        (bill() + b"\nCOPY", [], "text"),
        (None, ["Alder Tool Ltd.", "2026-03-03", "1,200.00"], "answers"),
        (bill(number=4712, day="3 April 2026"), ["Alder Tools Ltd", "2026-04-03", "1200.00"], None),
        (bill(number=4712, total="80.00"), ["Alder Tools Ltd", "2026-03-03", "80.00"], None),
        (None, ["Birch Paper", "2026-03-03", "1200.00"], None),
        (None, ["Alder Tools Ltd"], None),
    ],
    ids=["the same file", "a copy", "typed again", "next month's", "another that day", "another's", "too little"],
)
def test_the_review_warns_of_a_duplicate_and_of_nothing_else(workspace, bills, content, typed, likeness):
    record_id = papers.post(workspace, bills, bill(), **TYPED)
    answers = [content and papers.upload(workspace, content, "new.txt"), *typed]
    assert warned_of(workspace, bills, answers) == ([(record_id, likeness)] if likeness else [])


@pytest.mark.both_databases
def test_a_deleted_record_is_no_duplicate(workspace, bills):
    record_id = papers.post(workspace, bills, bill(), **TYPED)
    answers = [papers.upload(workspace, bill()), *TYPED.values()]
    assert warned_of(workspace, bills, answers) == [(record_id, "file")]
    records.set_deleted(workspace, bills, records.with_versions(workspace, bills, record_id)[0], True, None)
    assert warned_of(workspace, bills, answers) == []


def test_a_form_without_documents_warns_by_its_text_until_that_is_routine(workspace):
    report = "water drips from the ceiling above cabinet 12 in the northern hall since Monday"
    first = submit(workspace, report=report)
    assert warned_of(workspace, REPAIRS, [f"{report} morning"]) == [(first, "text")]
    for _ in range(3):
        submit(workspace, report=report)
    assert warned_of(workspace, REPAIRS, [report]) == []


def test_coding_saves_no_likely_duplicate_unseen(workspace, bills):
    papers.post(workspace, bills, bill(), **TYPED)
    others = {"new.txt": bill("Birch", 1, "5.00"), "twice.txt": bill("Cedar", 2, "6.00", "9 May 2026")}
    papers.queue_up(workspace, bills, {"copy.txt": bill() + b" ", **others, "again.txt": others["twice.txt"] + b" "})
    typed = [TYPED.values(), ["Birch", "2026-03-03", "5.00"], *[["Cedar", "2026-05-09", "6.00"]] * 2]
    sure = [{at: Proposal(answer, 1, True) for at, answer in enumerate(own, 1)} for own in typed]
    code(workspace, saves_unseen=True, form_id=bills, proposals=lambda _: sure.pop(0))
    saved = records.load(workspace, bills, records.EVERY).answers()
    assert [own["supplier"] for own in saved] == ["Alder Tools Ltd", "Birch"]
