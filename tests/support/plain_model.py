"""What a form's records should be, in dicts and a list of acts. It shares no code with taskorder.

The form is that of `tests.support.faults`. An answer is a text, None for a blank, or NONE for a list's "none".
"""

from copy import deepcopy
from dataclasses import dataclass, field, replace

NONE = ""
TEXTS = ("ticket", "report", "hours")
LISTS = ("site", "crew", "state", "cause")
SITES_OF_CREW = {"Red": "N", "Blue": "N", "Green": "S", "Gold": "S", "Spare": "NS"}
DECLARED = {"site": ("N", "S"), "crew": tuple(SITES_OF_CREW), "state": ("open", "fixed"), "cause": ("Wear", "Dirt")}
MOST_HOURS = 8
RATE = 10

QUEUEING = ("queue file", "queue post")
FROM_OUTSIDE = ("file", "put", *QUEUEING)
BY_PEOPLE = ("save", "post", "review", "delete", "undelete")
ALL_OR_NOTHING = ("save", "post", "put", "queue post", "delete", "undelete")


class RefusedError(Exception):
    pass


@dataclass
class Change:
    answers: dict = field(default_factory=dict)
    passed: tuple = ()
    turned_down: tuple = ()
    finishes: bool = False
    has_seen_all: bool = False
    echoes: tuple = ()
    """The coded answers that it repeated when it came."""
    needs: set | None = None
    """For a coding or a review that has come: the answers with which it finished its record, or one that none has."""


@dataclass
class Act:
    kind: str
    changes: dict = field(default_factory=dict)
    """By the key of a record: the number of the act that began it, and the ticket that it began with."""
    is_undone: bool = False


@dataclass
class Record:
    answers: dict = field(default_factory=lambda: dict.fromkeys(TEXTS + LISTS))
    origins: dict = field(default_factory=lambda: dict.fromkeys(TEXTS + LISTS, "imported"))
    unseen: dict = field(default_factory=dict)
    """For each answer from here that the outside has not repeated, what the outside last had."""
    conflicts: set = field(default_factory=set)
    coded: dict = field(default_factory=dict)
    turned_down: set = field(default_factory=set)
    is_finished: bool = False
    is_queued: bool = False
    was_queued: bool = False
    is_deleted: bool = False
    is_withdrawn: bool = False

    @property
    def waits(self):
        return self.is_queued and not self.is_deleted

    @property
    def is_in_use(self):
        return self.is_finished and not self.is_deleted

    def take(self, name, answer, origin="imported"):
        self.answers[name] = (answer or None) if name in TEXTS else answer
        self.origins[name] = origin
        self.agree(name)

    def agree(self, name):
        self.unseen.pop(name, None)
        self.conflicts.discard(name)

    def give(self, name, answer, origin):
        old, self.answers[name] = self.answers[name], answer
        if old or answer is not None:
            self.origins[name] = origin
            if answer != old:
                self.unseen.setdefault(name, old)
        if name in self.conflicts and alike(answer, self.unseen[name]):
            self.agree(name)

    def hear(self, name, theirs, has_seen_all):
        """Merge in an answer from outside."""
        ours = self.answers[name]
        if name in self.unseen and alike(ours, theirs):
            self.agree(name)
        elif name not in self.unseen or has_seen_all:
            if theirs != ours and (theirs or ours or not self.waits):
                self.take(name, theirs)
        elif alike(theirs, self.unseen[name]):
            return
        elif self.origins[name] == "coded" or (ours is None and not self.unseen[name]):
            self.take(name, theirs)
        else:
            self.unseen[name] = theirs
            self.conflicts.add(name)

    def reset(self, name, before):
        self.take(name, before.answers[name], before.origins[name])
        if name in before.unseen:
            self.unseen[name] = before.unseen[name]
        self.conflicts |= before.conflicts & {name}

    def leave_the_queue(self):
        self.is_finished = True
        self.is_queued = False
        self.coded = {}
        self.turned_down = set()


def alike(first, second):
    return (first or None) == (second or None)


def misfits(answers):
    site = answers["site"]
    return site is not None and answers["crew"] in SITES_OF_CREW and site not in list(SITES_OF_CREW[answers["crew"]])


def has_a_cause(answers):
    return answers["state"] == "fixed"


def problems(answers, before=None):
    """Name the fields that break a rule, unless they broke it with the same answer before."""
    broken = {
        "hours": int(answers["hours"] or 0) > MOST_HOURS,
        "crew": misfits(answers),
        "state": bool(answers["state"]) and answers["state"] not in DECLARED["state"],
    }
    known = {name for name in problems(before) if before[name] == answers[name]} if before else set()
    return {name for name in broken if broken[name]} - known


def has_blanks(answers):
    return any(answers[name] is None for name in LISTS if name != "cause" or has_a_cause(answers))


def void_answers(answers, before, sent, kind):
    """Name the answers that a change leaves without ground. `before` is None for a record that it finishes."""
    void = []
    if before and misfits(answers) and not misfits(before) and sent.get("crew") != answers["crew"]:
        void.append("crew")
    is_history = not has_a_cause(before) and before["cause"] == answers["cause"] if before else kind == "file"
    if answers["cause"] is not None and not has_a_cause(answers) and not is_history:
        void.append("cause")
    return void


class Model:
    def __init__(self):
        self.acts = []
        self.records = {}
        self.claims = {}
        """By the key of a record, who took it since it last came to wait."""
        self.causes = set(DECLARED["cause"])
        """Those on the list. This and the next are the product's to choose, within bounds, so the test copies them."""
        self.numbers = {}

    def begin(self, kind):
        self.acts.append(Act(kind))
        return len(self.acts) - 1

    def holder(self, ticket):
        """Return the key of the record that an id stands for: the one that is not deleted, or else the newest."""
        keys = [key for key, own in self.records.items() if own.answers["ticket"] == ticket and not own.is_withdrawn]
        return max(keys, key=lambda key: (not self.records[key].is_deleted, self.numbers.get(key, 0)), default=None)

    def send(self, number, rows, **options):
        """Apply rows from outside, which find their records by id."""
        self.apply(
            number, {self.holder(row["ticket"]) or (number, row["ticket"]): Change(row, **options) for row in rows}
        )

    def apply(self, number, changes):
        act = self.acts[number]
        taken = {}
        for key, change in changes.items():
            try:
                taken[key] = self._judged(key, act.kind, change)
            except RefusedError:
                if act.kind in ALL_OR_NOTHING:
                    raise
        for key, record in taken.items():
            is_forgotten = act.kind == "save" or (act.kind == "queue post" and record.is_finished)
            if record != self.records.get(key) or not is_forgotten:
                act.changes[key] = _as_it_came(changes[key], act.kind, self.records.get(key), record)
                self._store(key, record)

    def undo(self, number):
        """Drop the act, and play the rest from nothing."""
        self.acts[number].is_undone = True
        for key in sorted(self.acts[number].changes, key=self.numbers.get):
            if not self._takes_anothers_id(key, record := self._from_nothing(key)):
                self._store(key, record)

    def standing(self, key):
        """List the acts that count for a record. Its first one does, undone or not, while people build on it."""
        first, *later = [act for act in self.acts if key in act.changes]
        later = [act for act in later if not act.is_undone]
        is_built_on = any(act.kind in BY_PEOPLE for act in later) or (key in self.claims and self.records[key].waits)
        if is_built_on or not first.is_undone:
            return [first, *later]
        while later and later[0].kind not in FROM_OUTSIDE:
            del later[0]
        return later

    def _from_nothing(self, key):
        record = None
        for act in self.standing(key):
            record, _ = self._played(record, act.kind, act.changes[key])
        if record is None:
            first = self.acts[key[0]]
            record, _ = self._played(None, first.kind, first.changes[key])
            record.is_deleted = record.is_withdrawn = True
            record.is_queued = record.was_queued = False
        return record

    def _store(self, key, record):
        if record.waits and not (key in self.records and self.records[key].waits):
            self.claims.pop(key, None)
        self.records[key] = record

    def _takes_anothers_id(self, key, record):
        others = (own for other, own in self.records.items() if other != key and not own.is_deleted)
        return not record.is_deleted and any(own.answers["ticket"] == record.answers["ticket"] for own in others)

    def _judged(self, key, kind, change):
        before = self.records.get(key)
        record, cleared = self._played(before, kind, change)
        if self._takes_anothers_id(key, record):
            raise RefusedError("The id is taken.")
        if kind in ("file", "queue file") or (kind == "queue post" and not record.is_finished):
            return record
        if before and before.is_deleted and kind not in ("queue post", "undelete"):
            raise RefusedError("It is deleted.")
        is_new = not before or record.is_finished != before.is_finished or (kind == "save" and change.finishes)
        judged = record.answers | cleared if kind == "save" else record.answers
        if broken := problems(judged, None if is_new else before.answers):
            raise RefusedError(f"It breaks a rule: {broken}")
        if kind != "save" and any(answer and change.answers.get(name) == answer for name, answer in cleared.items()):
            raise RefusedError("An answer does not apply.")
        return record

    def _played(self, before, kind, change):
        """Return the record after a change, and the answers that the form cleared."""
        record = deepcopy(before) or Record()
        if before is None and kind in FROM_OUTSIDE:
            for name, answer in change.answers.items():
                record.take(name, answer)
            record.is_queued = record.was_queued = kind in QUEUEING
            record.is_finished = kind not in QUEUEING
        elif kind in FROM_OUTSIDE:
            record = record if record.is_deleted else _after_a_row(record, kind, change)
        else:
            self._work_on(record, kind, change)
        cleared = _follow_the_form(record, before or Record(), kind, change) if record.is_finished else {}
        record.coded = _for_blanks(record, record.coded)
        if record.is_queued and record.is_finished and not has_blanks(record.answers):
            record.leave_the_queue()
        return record, cleared

    def _work_on(self, record, kind, change):
        if kind in ("save", "post", "review"):
            for name, answer in change.answers.items():
                record.give(name, answer, "passed" if name in change.passed else "given")
            record.turned_down.update(change.turned_down)
            if kind == "review":
                is_done = (
                    record.waits and not _for_blanks(record, record.coded) and self._is_whole(record.answers, change)
                )
            else:
                is_done = change.finishes or not record.is_finished
            if is_done:
                record.leave_the_queue()
        elif kind == "coding" and record.waits:
            record.coded = _for_blanks(record, change.answers)
            if change.finishes and record.coded and self._is_whole(record.answers | record.coded, change):
                for name, answer in record.coded.items():
                    record.give(name, answer, "coded")
                record.leave_the_queue()
        elif kind in ("keep", "take"):
            for name in [name for name in record.conflicts if change.answers.get(name) == record.unseen[name]]:
                record.conflicts.remove(name)
                if kind == "take":
                    record.take(name, change.answers[name])
        elif kind in ("delete", "undelete"):
            record.is_deleted = kind == "delete"
            record.is_withdrawn = False
            if not record.is_finished:
                record.is_queued = record.was_queued = True

    def _is_whole(self, answers, change):
        if change.needs is not None:
            return all(answers.get(name) is not None for name in change.needs)
        cause = answers["cause"]
        is_cause_fine = not cause or (has_a_cause(answers) and cause in self.causes)
        return is_cause_fine and not has_blanks(answers) and not problems(answers)


def _as_it_came(change, kind, before, after):
    if kind in ("coding", "review"):
        answered = {name for name, answer in after.answers.items() if answer is not None}
        return replace(change, needs={"nothing"} if after.waits else answered)
    coded = [name for name in change.answers if before and before.origins.get(name) == "coded"]
    return replace(change, echoes=tuple(name for name in coded if change.answers[name] == before.answers[name]))


def _for_blanks(record, coded):
    return {name: coded[name] for name in coded if record.answers[name] is None and name not in record.turned_down}


def _after_a_row(record, kind, change):
    if kind in QUEUEING:
        return _after_a_queue_row(record, change.answers)
    before = dict(record.answers) if record.is_finished else None
    stated = {name: answer for name, answer in change.answers.items() if answer or kind == "put"}
    for name, answer in stated.items():
        if name in change.echoes and answer != record.answers[name]:
            record.unseen[name] = answer
        else:
            record.hear(name, answer, change.has_seen_all)
    for name in void_answers(record.answers, before, stated, kind):
        if record.answers[name] and stated.get(name, record.answers[name]) != record.answers[name]:
            record.take(name, stated[name])  # ours has lost its ground, so nothing stands against theirs
    record.is_finished = True
    return record


def _after_a_queue_row(record, row):
    if record.is_finished and record.was_queued:
        return record
    opened = deepcopy(record)
    for name, answer in record.answers.items():
        is_blank = not answer and record.origins[name] in ("imported", "derived") and name not in record.unseen
        if is_blank and name in row:
            record.take(name, row[name])
        if is_blank and (name in row or (record.is_finished and answer is not None)):
            opened.take(name, row.get(name))
    opened.is_queued = opened.was_queued = True
    return opened if has_blanks(opened.answers) or not record.is_finished else record


def _follow_the_form(record, before, kind, change):
    earlier = before.answers if before.is_finished else None
    cleared = {name: record.answers[name] for name in void_answers(record.answers, earlier, change.answers, kind)}
    for name in cleared:
        if earlier and earlier[name] is None:
            record.reset(name, before)
        elif kind in (*FROM_OUTSIDE, "take"):
            record.take(name, None, "derived")
        else:
            record.reset(name, before)
            record.give(name, None, "derived")
    return cleared
