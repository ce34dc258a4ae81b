"""Which of a file's rolls are in the log already. Those of an import that was undone are not."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Literal, NamedTuple

from cli.app.importing.found import Found
from ledger.events.imports import Import, ImportedRoll
from ledger.facts import short_id
from ledger.refusal import Input, Refusal, Unanswered, action
from projections.cache import queries
from projections.replay.view import View

# Whether rows that are like those of an earlier import are the same rolls, or new ones that happen to be alike.
type Overlap = Literal["same", "new"]
# So many rolls in a row are seldom alike by chance.
STRETCH = 5


class EarlierImport(NamedTuple):
    """One import. Its lists have an entry for each roll, in order."""

    file: str
    keys: list[str]
    numbers: list[int]  # from `_numbers_of`


def earlier_imports(view: View, source: str, also: str = "") -> dict[str, EarlierImport]:
    """By their ids: those from a source that stand, and the one with the id `also`."""
    records = [*queries.in_effect(view, Import.type), *([view.event(also)] if also else [])]
    headers = queries.with_facts(records, Import)
    earlier = {record.id: EarlierImport(facts.file, [], []) for record, facts in headers if facts.source == source}
    for record in queries.each_of_type(view, ImportedRoll.type) if earlier else ():
        roll = record.facts
        if isinstance(roll, ImportedRoll) and roll.batch in earlier:
            earlier[roll.batch].keys.append(roll.key)
            earlier[roll.batch].numbers.append(_numbers_of(roll))
    return earlier


def require_not_imported_since(view: View, id: str, undone: Import) -> None:
    """Refuse to bring an import back if its rolls would then be there twice."""
    earlier = earlier_imports(view, undone.source, also=id)
    keys = set(earlier.pop(id).keys)
    for other, one in earlier.items():
        if view.event(other).clock > view.event(id).clock and not keys.isdisjoint(one.keys):
            cure = ("Undo that first: ", action("undo", short_id(other)))
            raise Refusal(f"Some of those rolls have come in again since, from {one.file}.", cure)


def new_messages(rolls: list[Found], earlier: Collection[EarlierImport]) -> list[Found]:
    """For a source in which each roll's key comes from an id."""
    return _without(rolls, Counter(key for one in earlier for key in one.keys), _key_of)


def new_rows(rolls: list[Found], earlier: Collection[EarlierImport], overlap: Overlap | None) -> list[Found]:
    """For a spreadsheet, where a key comes from a row's text, which may be edited, or be the same for two rolls."""
    if overlap == "new":
        return rolls
    others = []
    for one in earlier:
        if _is_longer_export(rolls, one):
            rolls = _without_rows_of(one, rolls)
        else:
            others.append(one)
    unmatched = new_messages(rolls, others)
    if overlap is None and len(unmatched) < len(rolls):
        keys = set(map(_key_of, rolls))
        alike = next(one for one in others if not keys.isdisjoint(one.keys))
        cause = f"Rows just like {len(rolls) - len(unmatched):,} of these came in earlier, from {alike.file}."
        cure = ("If they are the same rolls, add ", Input("overlap"), " same. If not, add ", Input("overlap"), " new.")
        raise Unanswered(cause, cure, "Are they the same rolls, or new ones? (same/new)", Input("overlap"))
    return unmatched


def _is_longer_export(rolls: list[Found], earlier: EarlierImport) -> bool:
    """Whether these rolls are an earlier import's spreadsheet again, with rows added or edited."""
    keys, numbers = list(map(_key_of, rolls)), [_numbers_of(found.roll) for found in rolls]
    count = len(earlier.keys)
    if earlier.keys in (keys[:count], keys[-count:]) or (count > 2 and earlier.numbers == numbers[:count]):
        return True
    return _has_most_of(keys, earlier.keys) or _has_most_of(numbers, earlier.numbers)


def _has_most_of(new: Sequence[Hashable], old: Sequence[Hashable]) -> bool:
    """Whether over half of the stretches of consecutive rolls in `old` are also in `new`."""

    def stretches(items: Sequence[Hashable]) -> set[int]:
        return {hash(tuple(items[start : start + STRETCH])) for start in range(len(items) - STRETCH + 1)}

    wanted = stretches(old)
    return 2 * len(wanted & stretches(new)) > len(wanted)


def _without_rows_of(earlier: EarlierImport, rolls: list[Found]) -> list[Found]:
    """A row is known by its text or, if that was edited, by its numbers."""
    keys = Counter(earlier.keys)
    rolls = _without(rolls, keys, _key_of)
    edited: Counter[int] = Counter()
    for key, numbers in zip(earlier.keys, earlier.numbers, strict=True):
        if keys[key]:
            keys[key] -= 1
            edited[numbers] += 1
    return _without(rolls, edited, lambda found: _numbers_of(found.roll))


def _key_of(found: Found) -> str:
    return found.roll.key


def _numbers_of(roll: ImportedRoll) -> int:
    """One number that stands for its faces and total."""
    return hash((roll.dice, str(roll.total)))


def _without[K](rolls: list[Found], known: Counter[K], key_of: Callable[[Found], K]) -> list[Found]:
    """Each of `known` accounts for one roll, and is then taken out."""
    rest = []
    for found in rolls:
        if known.get(key := key_of(found)):
            known[key] -= 1
        else:
            rest.append(found)
    return rest
