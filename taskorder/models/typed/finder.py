"""Finding a typed field's candidates in one record, each with the traits by which it is ranked."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, islice
from typing import NamedTuple

from taskorder.forms.answers import Answer
from taskorder.models.typed.amounts import Amounts
from taskorder.models.typed.days import Days
from taskorder.models.typed.earlier import EarlierAnswers
from taskorder.models.typed.notation import Span
from taskorder.models.typed.passage import Passage, shape_of, step_of
from taskorder.models.typed.phrases import Phrases, letters_of

NO_CANDIDATE = "none of these"
_MOST_SPANS = 800
_MOST_PLACES = 8
_MOST_UNPLACED = 4
_MOST_SUMMED = 40


class Place(NamedTuple):
    """Where a value stands in a record, in characters of a field's text."""

    field_id: int
    start: int
    end: int


class Sighting(NamedTuple):
    """One reason to offer a value: a place where it stands, or earlier records alone."""

    key: str
    place: Place | None
    traits: list[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class Finder:
    notation: Amounts | Days | Phrases
    sources: tuple[int, ...]
    """The ids of the texts that are searched."""
    name_words: tuple[str, ...]
    """The field's own name, which a text often has before the answer."""
    earlier: EarlierAnswers
    compared: tuple[int, ...] = ()
    """The ids of the other fields of its kind, such as a subtotal beside a total."""

    def sightings(self, passages: Mapping[int, Passage], answers: Mapping[int, Answer]) -> list[Sighting]:
        """`answers` has the record's other answers. The first sighting stands for any answer that was not found."""
        placed = [
            sighting for source in self.sources if source in passages for sighting in self._in(source, passages[source])
        ]
        by_key = defaultdict(list)
        for sighting in placed:
            by_key[sighting.key].append(sighting)
        companions = {
            field_id: counts
            for field_id, answer in companion_keys(answers).items()
            if field_id in self.earlier.beside and (counts := self.earlier.with_answer(field_id, answer))
        }
        usual = [key for counts in companions.values() for key, _ in counts.most_common(_MOST_UNPLACED)]
        for key in (*usual, *self.earlier.commonest(_MOST_UNPLACED)):
            by_key.setdefault(key, [Sighting(key, None, ["not in the text" if passages else "without a text"])])

        by_size = self._by_size(list(by_key))
        others = {at: self.notation.key_of(own) for at in self.compared if isinstance(own := answers.get(at), str)}
        sightings = [Sighting("", None, [NO_CANDIDATE, *(f"none, beside {field_id}" for field_id in companions)])]
        for position, (key, own) in enumerate(by_key.items()):
            shared = [
                f"times {step_of(len(own))}",
                f"found as number {step_of(position)}",
                *by_size.get(key, ()),
                *self._by_history(key, companions),
                *self._beside(key, others),
            ]
            own = own if len(own) <= _MOST_PLACES else own[: _MOST_PLACES // 2] + own[-_MOST_PLACES // 2 :]
            if key in by_size:  # a total is also what was paid, and each place speaks for the others
                labels = (trait for sighting in own for trait in sighting.traits if trait.startswith("left: "))
                shared += [f"somewhere {label}" for label in dict.fromkeys(labels)]
            sightings += [sighting._replace(traits=sighting.traits + shared) for sighting in own]
        return sightings

    def _in(self, source: int, passage: Passage) -> list[Sighting]:
        spans = {span[:3]: span for span in islice(self.notation.spans(passage.text), _MOST_SPANS)}
        mentions = list(self.earlier.mentions(passage)) if isinstance(self.notation, Phrases) else []
        for mention in mentions:
            found = spans.get(mention[:3], Span(*mention[:3], ("only as an earlier answer",)))
            closeness = ["mentioned", f"closeness {int(10 * mention.closeness)}"]
            closeness += ["closest mention"] * (mention.key == mentions[0].key)
            spans[mention[:3]] = found._replace(traits=(*found.traits, *closeness))
        sightings = []
        for start, end, key, how in spans.values():
            traits = [f"in field {source}", *how, *passage.before(start), *passage.after(end)]
            traits.append(f"shape: {shape_of(passage.text[start:end][:30])[:12]}")
            traits += ["after its name"] * passage.is_named_before(start, self.name_words)
            if isinstance(self.notation, Phrases):
                traits.append(f"length unusual by {min(int(4 * abs(math.log(len(key) / self.notation.usual))), 4)}")
                traits += [*passage.inside(start, end), *self._familiarity(passage, start, end)]
                overlapped = (own for own in mentions if own.start < end and start < own.end and own.key != key)
                traits += dict.fromkeys(f"overlaps a mention, exact {own.closeness == 1}" for own in overlapped)
            else:
                traits.append(f"ends in {shape_of(passage.text[start:end][-3:])}")
            sightings.append(Sighting(key, Place(source, start, end), traits))
        return sightings

    def _familiarity(self, passage: Passage, start: int, end: int) -> list[str]:
        """Return how much a stretch and its neighbours are worded like earlier answers."""
        parts = passage.words_between(start, end), *passage.outer_lines(start, end), *passage.neighbours(start, end)
        own, top, bottom, before, after = (list(map(self.earlier.is_familiar, words)) for words in parts)
        return [
            f"familiar words {min(sum(own), 3)}",
            f"familiar quarters {4 * sum(own) // max(len(own), 1)}",
            f"familiar start {sum(own[:2])}",
            f"familiar end {sum(own[-2:])}",
            *["strange first line"] * (not any(top)),
            *["strange last line"] * (not any(bottom)),
            f"familiar before {sum(before)}",
            f"familiar after {sum(after)}",
        ]

    def _by_size(self, keys: list[str]) -> dict[str, list[str]]:
        sizes = {key: size for key in keys if (size := self.notation.size_of(key)) is not None}
        largest_first = sorted(sizes, key=lambda key: -sizes[key])
        traits = {
            key: [f"largest but {step_of(rank)}", f"smallest but {min(len(sizes) - 1 - rank, 3)}"]
            for rank, key in enumerate(largest_first)
        }
        if isinstance(self.notation, Amounts):
            # Whole numbers are mostly counts and codes, and add up by chance.
            fractional = [key for key in largest_first if "." in key][:_MOST_SUMMED]
            sums = {round(sizes[first] + sizes[second], 4) for first, second in combinations(fractional, 2)}
            for key, size in sizes.items():
                traits[key].append(f"digits {len(str(int(size))) if size else 0}")
                traits[key] += ["sum of two others"] * (size in sums)
        elif sizes:
            for key in sizes:
                traits[key].append(f"half decade {int(key[:4]) // 5}")
        return traits

    def _by_history(self, key: str, companions: Mapping[int, Counter[str]]) -> list[str]:
        count = self.earlier.counts.get(key, 0)
        traits = [f"given before {count.bit_length()}"] if count else []
        for field_id, counts in companions.items():
            if counts[key]:
                share = 4 * counts[key] // counts.total()
                traits += [f"goes with {field_id}", f"goes with {field_id} in {share}/4 of {min(counts.total(), 3)}"]
        return traits

    def _beside(self, key: str, others: Mapping[int, str]) -> list[str]:
        traits = []
        for field_id, other in others.items():
            size, other_size = self.notation.size_of(key), self.notation.size_of(other) if other else None
            if key == other:
                traits.append(f"same as {field_id}")
            elif size is not None and other_size is not None:
                traits.append(f"{'above' if size > other_size else 'below'} {field_id}")
        return traits


def companion_keys(answers: Mapping[int, Answer]) -> dict[int, str]:
    """Return what the spellings of each answer share, for those that are not blank."""
    return {
        field_id: letters_of(answer[:200]) if isinstance(answer, str) else " ".join(sorted(map(str, answer)))
        for field_id, answer in answers.items()
        if answer
    }
