"""What every rule pack has, and the checks that the systems' packs share."""

from collections.abc import Collection, Mapping

from msgspec import Struct

from ledger import names
from ledger.dice.evaluate import Evaluation
from ledger.dice.notation import parse, rolls_dice, variables
from ledger.limits import Formula, Name, Number
from ledger.refusal import Refusal


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of a TOML file. A key that it does not have is an error."""


class Pack(Section, frozen=True, kw_only=True):
    """`counters` gives the formula for the maximum of each counter that every character has."""

    system: Name
    name: Name
    counters: dict[Name, Formula] = {}

    def results(self) -> list[str]:
        """The names that a check's result can have."""
        raise NotImplementedError


class Band(Section, frozen=True, omit_defaults=True, rename={"low": "from", "high": "to"}):
    low: Number | None = None
    high: Number | None = None
    success: bool = False


def band_of(bands: Mapping[str, Band], score: int) -> str:
    for name, band in bands.items():
        if (band.low is None or band.low <= score) and (band.high is None or score <= band.high):
            return name
    return ""


def at_key(key: str, refusal: Refusal) -> Refusal:
    return Refusal((f"{key}: ", *refusal.cause), refusal.cure)


def require_name(key: str, typed: str, known: Collection[str], what: str) -> None:
    if typed not in known:
        raise at_key(key, names.unknown(typed, known, what))


def require_distinct(key: str, listed: Collection[str], what: str) -> None:
    seen: set[str] = set()
    for name in listed:
        try:
            folded = names.fold(names.new_name(name, what))
        except Refusal as refusal:
            raise at_key(key, refusal) from None
        if folded in seen:
            raise Refusal(f"{key}: '{name}' is named twice.", "Keep it in one place, and remove it from the other.")
        seen.add(folded)


def require_formula(key: str, formula: str, sample: Mapping[str, int], dice: bool = False) -> None:
    """The formula must parse, use only the sample's names, and work out for their values."""
    evaluation = Evaluation(formula, sample)
    try:
        for variable in variables(parse(formula)):
            evaluation.spelling(variable)
        if not (dice and rolls_dice(formula)):
            evaluation.total()
    except Refusal as refusal:
        raise at_key(key, refusal) from None


def require_formulas(key: str, formulas: Mapping[str, str], sample: Mapping[str, int]) -> None:
    for name, formula in formulas.items():
        require_formula(f"{key}.{name}", formula, sample)


def require_whole_range(bands: Mapping[str, Band]) -> None:
    """Every score must fall in exactly one band."""
    ordered = sorted(bands.items(), key=lambda item: (item[1].low is not None, item[1].low or 0))
    if not ordered or ordered[0][1].low is not None:
        raise Refusal("bands: no band covers the lowest scores.", "Leave `from` out of the lowest band.")
    if not any(band.success for band in bands.values()):
        raise Refusal("bands: none of them is a success.", "Add `success = true` to those that are.")
    if ordered[-1][1].high is not None:
        raise Refusal(f"bands.{ordered[-1][0]}: nothing covers the scores above it.", "Leave its `to` out.")
    for index, (name, band) in enumerate(ordered[:-1], 1):
        after, following = ordered[index]
        if band.low is not None and band.high is not None and band.low > band.high:
            raise Refusal(f"bands.{name}: it ends at {band.high}, before its start.", "Swap `from` and `to`.")
        if band.high is None or following.low is None or following.low <= band.high:
            raise Refusal(f"bands.{after}: it overlaps '{name}'.", "Start each band 1 above the end of the last.")
        if following.low > band.high + 1:
            raise Refusal(
                f"bands.{after}: there is a gap from {band.high + 1} to {following.low - 1}, after '{name}'.",
                f"Set `from = {band.high + 1}`, or end '{name}' at {following.low - 1}.",
            )
