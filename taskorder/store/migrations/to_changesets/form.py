"""As much of a stored form as it takes to compare answers, and to say what a record is found by."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeAlias

import sqlalchemy as sa

from taskorder.store.migrations.to_changesets import tables

Answer: TypeAlias = str | list[int | str] | None
Answers: TypeAlias = dict[int, Answer]
"""By field id."""

_PLAIN = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}
    | dict.fromkeys("\u2018\u2019\u201a\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys(map(chr, range(0x300, 0x370)))
)
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_DIGITS_AS_CAPITALS = str.maketrans("0123456789", "ABCDEFGHIJ")


class Field:
    def __init__(self, row: tables.Row, values: Sequence[str]) -> None:
        settings: dict[str, Any] = row.settings
        kind = settings["kind"]
        self.id: int = row.id
        self.name: str = settings["name"]
        self.values = values
        self.is_id: bool = kind == "id"
        self.is_choice = kind in ("single", "multi")
        self.is_calculated = bool(settings.get("calculation"))
        self.is_open_list = self.is_choice and not settings.get("closed") and not row.code_list
        is_shown = settings.get("presence", "asked") == "asked" and kind != "ignored" and not settings.get("is_note")
        self.is_askable = is_shown and not self.is_calculated and (self.is_choice or bool(settings.get("asked_last")))
        self.queues_when_blank = self.is_askable and (self.is_choice or settings.get("need", "optional") != "optional")
        self.parent: int | None = settings.get("parent")
        self._under: dict[int, list[int]] = by_number(settings.get("under"))
        self._merged: dict[int, int] = by_number(settings.get("merged"))
        spellings = [*settings.get("former_names", {}).items(), *((label, at) for at, label in enumerate(values))]
        self._value_ids: dict[str, int] = {_value_key(label): value_id for label, value_id in spellings}

    def same(self, first: Answer, second: Answer) -> bool:
        return first == second or self._essence(first) == self._essence(second)

    def fits(self, answer: Answer, parents: Answer) -> bool:
        """Tell whether a dependent list's answer belongs under its parent's."""
        if not isinstance(answer, list) or not isinstance(parents, list):
            return True
        places = (self._under.get(value) for value in answer if isinstance(value, int))
        return all(place is None or not set(place).isdisjoint(parents) for place in places)

    def search_terms(self, answer: str | list[int | str]) -> str:
        return " ".join(
            _folded(value)
            if isinstance(value, str)
            else _folded(self.values[value]) + f"X{self.id}Y{value}Z".translate(_DIGITS_AS_CAPITALS)
            for value in ([answer] if isinstance(answer, str) else answer)
        )

    def _essence(self, answer: Answer) -> Hashable:
        if answer is None:
            return None
        values = [answer] if isinstance(answer, str) else answer
        if self.is_choice:
            return frozenset(map(self._resolved, values)) - {""}
        text = "|".join(value if isinstance(value, str) else self.values[value] for value in values)
        return text.strip().replace("\r\n", "\n").replace("\r", "\n")

    def _resolved(self, value: int | str) -> int | str:
        own = self._value_ids.get(key := _value_key(value), key) if isinstance(value, str) else value
        return own if isinstance(own, str) else self._merged.get(own, own)


class Form:
    def __init__(self, connection: sa.Connection, form_id: int) -> None:
        labels = defaultdict(list)
        values = sa.select(tables.field_values).filter_by(form_id=form_id).order_by(tables.field_values.c.id)
        for value in connection.execute(values):
            labels[value.field_id].append(value.label)
        rows = connection.execute(sa.select(tables.fields).filter_by(form_id=form_id).order_by(tables.fields.c.id))
        self.id = form_id
        self.fields = [Field(row, labels[row.id]) for row in rows]
        self.id_field = next((field for field in self.fields if field.is_id), None)

    def id_key(self, answers: Sequence[Answer]) -> int | None:
        """Return the digest of a record's id, if it has one."""
        written = dict(enumerate(answers)).get(self.id_field.id) if self.id_field else None
        if not isinstance(written, str) or not written.strip():
            return None
        digest = hashlib.blake2b(ascii((self.id, written.strip())).encode(), digest_size=8).digest()
        return int.from_bytes(digest, signed=True)

    def search(self, answers: Sequence[Answer]) -> str:
        pairs = zip(self.fields, answers, strict=False)
        return " ".join(field.search_terms(answer) for field, answer in pairs if answer)


def by_number(stored: Mapping[str, Any] | None) -> dict[int, Any]:
    """Return a JSON object with its keys as the numbers that they stand for."""
    return {int(key): part for key, part in stored.items()} if stored else {}


def stated(answers: Sequence[Answer]) -> Answers:
    return {field_id: answer for field_id, answer in enumerate(answers) if answer is not None}


def _value_key(label: str) -> str:
    return " ".join(unicodedata.normalize("NFC", label).casefold().split())


def _folded(text: str) -> str:
    key = _value_key(text)
    return _UNSTORABLE.sub("", key if key.isascii() else unicodedata.normalize("NFKD", key).translate(_PLAIN))
