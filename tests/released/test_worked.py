"""A workspace of format 2 that has been worked in upgrades whole.

The last release of that format wrote worked.db.gz, with fixed proposals in the place of a model's. In "tickets":

1. january.csv brought T-1 to T-10, of which T-9 has no crew. The lead has an API token.
2. E-1 was typed in, with its site passed. P-1 was posted with an Idempotency-Key. T-10's crew was corrected.
3. A program took the cursor 12-1. Then the crews of E-1, T-3, T-4, T-5 and T-7 were corrected.
4. february.csv changed T-1 and T-2, added T-11 and T-12, and clashed in T-3, T-4 (with January's crew), T-5 and T-7.
   The lead kept T-5's crew, and took the file's for T-7.
5. wrong.csv changed T-6 and added T-13, and was undone. march.csv, with ids and sites only, repeated T-2 and T-11.
6. One PUT changed T-6's note, and one added U-1. T-8 was deleted.
7. backlog.csv queued Q-1 to Q-10, and T-9 as row 11. Q-1 was saved and Q-2 parked. Q-3's site was reviewed, and it is
   claimed. A review finished Q-8. Q-9's site was confirmed in bulk, and its crew turned down.
8. A run saved Q-4 and Q-5 unseen, coded Q-6's site, and drew Q-7 for a spot check. Q-5's note was then corrected.
9. Q-10 was removed. Q-11 was posted to the queue with high priority, and assigned to bob.
10. The drafts "new" and "correction" are open. A form is deleted but not swept up, and two imports were killed.
"""

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from taskorder.changes.change import Act
from taskorder.changes.content import Origin
from taskorder.changes.replaying import replayed
from taskorder.changes.task import Priority, Standing
from taskorder.store import changesets, history, schema, usage, writing
from taskorder.store import records as stored_records
from taskorder.store.upkeep import sweeping
from taskorder.tables.options import ReadOptions
from taskorder.workspace import forms, identity, importing, people, queue, records
from taskorder.workspace.changesets import conflicts, listing, reverting
from taskorder.workspace.filling import drafts, saving
from taskorder.workspace.filling.drafts import Key
from taskorder.workspace.updates import exchange, feed
from tests.support.exports import file_of, table_of

TICKETS = 1
TICKET, NOTE, SITE, CREW = range(4)
TOKEN = "to_0Dg4bnOF-jpkMwh676-7cUi9SYFsNFtkXp3g_G07b98"
EXPORT = """\ufeffticket,note,site,crew,"coded automatically"
T-1,leak 1,North,Green,
T-2,leak 2,East,Blue,
T-3,leak 3,North,Blue,
T-4,leak 4,South,Red,
T-5,leak 5,North,Blue,
T-6,"leak 6, again",South,Blue,
T-7,leak 7,North,Green,
T-9,leak 9,North,,
T-10,leak 10,South,Red,
E-1,typed in,North,Blue,
P-1,,,Red,
T-11,leak 11,East,Red,
T-12,leak 12,West,Red,
U-1,put,,Red,
Q-1,café 1,North,Red,
Q-8,café 8,South,Red,
Q-4,café 4,North,Blue,site|crew
Q-5,"café 5, edited",North,Blue,site|crew
"""


def exported(workspace):
    table = table_of(workspace, TICKETS, records.EVERY)
    return file_of(workspace, TICKETS, table)


def rows(workspace):
    return {row.pop("ticket"): row for row in records.load(workspace, TICKETS, records.EVERY).answers()}


def record(workspace, ticket):
    return identity.holder_of(workspace, TICKETS, ticket)


def all_records(transaction):
    ids = transaction.scalars(sa.select(schema.records.c.id)).all()
    return stored_records.with_ids(transaction, TICKETS, ids)


def tasks(workspace, standing):
    return [queued.task for queued in queue.listed(workspace, TICKETS, standing, 99)]


def open_conflicts(workspace):
    return [(own.name, *map(own.field.show, own.conflict)) for own in conflicts.unsettled(workspace, TICKETS)]


def undo(workspace, name):
    """Undo a file or the coding run. Return the answers that this changed by ticket, with None for a record gone."""
    before = rows(workspace)
    listed = (own.changeset for own in listing.newest(workspace, TICKETS, most=99))
    [changeset] = (own for own in listed if name in (own.details.file_name, own.act))
    reverting.revert(workspace, TICKETS, changeset.id, None)
    after = rows(workspace)
    return {
        ticket: after.get(ticket) and {name: own for name, own in after[ticket].items() if own != row[name]}
        for ticket, row in before.items()
        if after.get(ticket) != row
    }


def save(workspace, draft_id):
    key = Key(TICKETS, draft_id, "ann")
    return saving.save(workspace, key, drafts.get(workspace, key).row.revision)


def test_the_schema_is_the_current_one(worked):
    with worked.reading() as transaction:
        assert compare_metadata(MigrationContext.configure(transaction), schema.metadata) == []


def test_the_export_has_the_same_bytes(worked):
    assert exported(worked) == EXPORT.replace("\n", "\r\n").encode()


def test_each_records_log_gives_the_record(worked):
    form = forms.get(worked, TICKETS).form
    with worked.reading() as transaction:
        stored = all_records(transaction)
        undone = changesets.undone_ids(transaction, TICKETS)
        logs = history.logs(transaction, stored)
    assert [replayed(form, log, undone, is_in_work=False) for log in logs] == [own.content for own in stored]


def test_each_record_is_found_as_a_new_one_would_be(worked):
    found_by = writing.finder(TICKETS, forms.get(worked, TICKETS).form)
    with worked.reading() as transaction:
        stored = {row.id: row[1:] for row in transaction.execute(sa.select(*schema.records.c["id", "search", "key"]))}
        assert all(stored[own.id] == found_by(own.content) for own in all_records(transaction))


def test_versions_keep_their_numbers_and_sources(worked):
    versions = records.with_versions(worked, TICKETS, record(worked, "T-6").id)[1]
    sources = listing.with_ids(worked, [version.changeset_id for version in versions])
    assert [(own.number, listing.source_of(sources[own.changeset_id])) for own in versions] == [
        (1, "january.csv"),
        (2, "(undone)"),
        (3, "Undo"),
        (4, "API"),
    ]


@pytest.mark.parametrize(
    ("ticket", "origins"),
    [
        ("T-3", "imported imported imported given"),
        ("T-7", "imported imported imported imported"),
        ("E-1", "given given passed given"),
        ("Q-1", "imported imported given given"),
        ("Q-5", "imported given coded coded"),
        ("Q-8", "imported imported imported passed"),
    ],
)
def test_each_answer_has_its_origin(worked, ticket, origins):
    assert list(map(record(worked, ticket).content.origin, range(4))) == list(map(Origin, origins.split()))


def test_the_files_and_the_run_are_listed_and_nothing_else(worked):
    assert [own.summary for own in listing.newest(worked, TICKETS, most=99)] == [
        "Coded 5 answers in the queue at 95%, and saved 2 records with no one looking",
        "Queued 11 records from backlog.csv",
        "Imported march.csv: 0 records added",
        "Imported february.csv: 2 records added, 2 changed",
        "Imported january.csv: 10 records added",
    ]


def test_a_file_is_still_known(worked):
    march = importing.File("again.csv", b"ticket,site\nT-2,East\nT-11,East")
    importing.add_file(worked, TICKETS, march, ReadOptions())
    assert len(listing.newest(worked, TICKETS, [Act.FILE], most=99)) == 3


def test_open_clashes_are_conflicts(worked):
    assert open_conflicts(worked) == [("T-3", ["Blue"], ["Green"]), ("T-4", ["Red"], ["Blue"])]


def test_a_conflict_can_be_settled(worked):
    conflicts.settle(worked, TICKETS, conflicts.unsettled(worked, TICKETS), None, takes_imported=True)
    assert (rows(worked)["T-3"]["crew"], open_conflicts(worked)) == (["Green"], [])


def test_a_settled_clash_does_not_come_back(worked):
    exchange.put(worked, TICKETS, "T-5", {"crew": "Green"}, None, None)
    assert (rows(worked)["T-5"]["crew"], len(open_conflicts(worked))) == (["Blue"], 2)


def test_undoing_an_update_leaves_what_a_later_file_repeated(worked):
    assert undo(worked, "february.csv") == {
        "T-1": {"crew": ["Red"]},
        "T-7": {"crew": ["Blue"]},
        "T-11": {"note": None, "crew": None},
        "T-12": None,
    }


def test_undoing_an_update_ends_its_conflicts(worked):
    undo(worked, "february.csv")
    assert open_conflicts(worked) == []


def test_undoing_an_update_takes_its_values_off_the_lists(worked):
    undo(worked, "february.csv")
    sites = forms.get(worked, TICKETS).form.fields[SITE].choices
    assert {sites.values[value_id] for value_id in sites.on_offer} == {"North", "South", "East"}


def test_undoing_the_first_file_keeps_what_others_built_on(worked):
    assert undo(worked, "january.csv") == {"T-9": None}


def test_undoing_a_file_that_only_repeated_changes_nothing(worked):
    assert undo(worked, "march.csv") == {}


def test_undoing_the_run_takes_its_answers_back(worked):
    assert undo(worked, "coding") == {"Q-4": None, "Q-5": {"site": None, "crew": None}}


def test_undoing_the_run_puts_a_record_back_into_the_queue(worked):
    undo(worked, "coding")
    assert 4 in [task.id for task in tasks(worked, Standing.WAITING)]


def test_undoing_the_queues_file_leaves_the_rows_that_people_worked_on(worked):
    undo(worked, "backlog.csv")
    standings = (Standing.WAITING, Standing.CLAIMED, Standing.PARKED)
    assert [task.id for standing in standings for task in tasks(worked, standing)] == [12, 9, 3, 2]


def test_queued_rows_keep_their_ids_standings_and_order(worked):
    assert {standing: [task.id for task in tasks(worked, standing)] for standing in Standing} == {
        "waiting": [12, 6, 7, 9, 11],
        "in work": [3],
        "parked": [2],
        "done": [1, 4, 5, 8],
        "removed": [10],
    }


def test_tasks_keep_their_notes_and_assignees(worked):
    assert (tasks(worked, Standing.PARKED)[0].note, tasks(worked, Standing.WAITING)[0].assignee) == ("ask Bob", "bob")


def test_a_row_for_a_known_record_is_a_task_on_that_record(worked):
    assert tasks(worked, Standing.WAITING)[-1].record_id == record(worked, "T-9").id == 9


@pytest.mark.parametrize(
    ("ticket", "name", "expected"),
    [("Q-6", "coded", {SITE: (0,)}), ("Q-7", "coded", {}), ("Q-9", "turned_down", {CREW})],
)
def test_what_coding_and_review_left_is_pending(worked, ticket, name, expected):
    assert getattr(record(worked, ticket).content.pending, name) == expected


def test_a_new_task_takes_no_id_of_an_old_row(worked):
    exchange.enqueue(worked, TICKETS, [{"ticket": "Q-12"}], Priority.LOW, None)
    assert tasks(worked, Standing.WAITING)[-1].id > 14


def test_open_drafts_are_listed(worked):
    assert {draft.row.id for draft in drafts.unfinished(worked, TICKETS, "ann")} == {"claimed", "new", "correction"}


@pytest.mark.parametrize(
    ("draft_id", "ticket", "answers"),
    [
        ("claimed", "Q-3", ["café 3", ["South"], ["Blue"]]),
        ("new", "E-2", ["half typed", ["North"], None]),
        ("correction", "T-12", ["leak 12, corrected", ["West"], ["Red"]]),
    ],
)
def test_an_open_draft_can_be_saved(worked, draft_id, ticket, answers):
    save(worked, draft_id)
    assert list(rows(worked)[ticket].values()) == answers


@pytest.mark.parametrize(
    ("draft_id", "ticket", "origins"),
    [("claimed", "Q-3", "imported imported passed given"), ("new", "E-2", "given given passed")],
)
def test_a_saved_draft_tells_who_gave_each_answer(worked, draft_id, ticket, origins):
    save(worked, draft_id)
    expected = list(map(Origin, origins.split()))
    assert list(map(record(worked, ticket).content.origin, range(len(expected)))) == expected


def test_a_claimed_draft_gives_way_to_an_answer_from_outside(worked):
    exchange.put(worked, TICKETS, "Q-3", {"note": "newer"}, None, None)
    draft = drafts.get(worked, Key(TICKETS, "claimed", "ann"))
    assert (draft.answers[NOTE], draft.conflicts) == ("newer", {})


def test_an_old_cursor_gets_the_answers_that_were_given_since(worked):
    changes = feed.changes_since(worked, TICKETS, "12-1", 99)
    handed = zip(changes.page.rows, changes.given_here, strict=True)
    assert {own.content.answer(TICKET): field_ids for own, field_ids in handed if field_ids} == {
        "E-1": [CREW],
        "T-5": [CREW],
        "Q-1": [SITE, CREW],
        "Q-4": [SITE, CREW],
        "Q-5": [NOTE, SITE, CREW],
        "Q-8": [CREW],
    }


def test_a_token_still_works(worked):
    assert people.identify(worked, TOKEN).name == "lead"


def test_an_idempotency_key_is_remembered(worked):
    assert exchange.post(worked, TICKETS, {"ticket": "P-1", "crew": "Red"}, "lead", "once") == 12


def test_real_use_is_timed_as_before(worked):
    with worked.reading() as transaction:
        sittings = [(f"{own.saved_at:%S.%f}", len(own.answers)) for own in usage.sittings(transaction, TICKETS, 99)]
    assert sittings == [("18.254553", 4), ("19.105470", 2)]


def test_killed_imports_and_deleted_forms_stay_out_of_sight(worked):
    assert (len(forms.every(worked)), record(worked, "K-1"), record(worked, "K-2")) == (1, None, None)


def test_a_sweep_removes_killed_imports_and_deleted_forms_only(worked):
    with worked.reading() as transaction:
        visible = {own.id for own in all_records(transaction)}
    sweeping.sweep(worked.database)
    with worked.reading() as transaction:
        assert set(transaction.scalars(sa.select(schema.records.c.id))) == visible
