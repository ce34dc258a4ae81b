"""Exact chances."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import ceil

from cli.call import Call
from cli.commands.rolling import For, What, asked
from cli.declare import command
from cli.reply import Block, Line, Reply, heading, line
from cli.typed import Mods, Versus
from ledger.dice.distribution import distribution
from ledger.events.checks import Check
from ledger.events.rolls import FreeDice
from projections.odds import Odds, odds
from projections.story import Json

BAR = 30
ROWS = 24


def percent(chance: Fraction | float) -> str:
    """Only a certainty is shown as 0% or 100%."""
    if 0 < chance < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= chance < 1 else f"{float(chance):.1%}"


def bars(chances: Mapping[str, Fraction]) -> Iterator[Line]:
    width, most = max(map(len, chances)), max(chances.values())
    for label, chance in chances.items():
        yield line(f"  {label:>{width}} {percent(chance):>6} ", ("█" * round(BAR * chance / most), "id"))


def _binned(chances: Mapping[int, Fraction]) -> dict[str, Fraction]:
    """At most a screenful of rows, without the far tails of a long range."""
    likely = [
        total for total, chance in chances.items() if len(chances) <= ROWS or chance * 10_000 >= max(chances.values())
    ]
    size = ceil((likely[-1] - likely[0] + 1) / ROWS) if len(likely) > ROWS else 1
    found: dict[str, Fraction] = {}
    for total in likely:
        low = total - (total - likely[0]) % size
        label = f"{low} to {min(low + size - 1, likely[-1])}" if size > 1 else str(low)
        found[label] = found.get(label, 0) + chances[total]
    return found


def _of_dice(roll: FreeDice) -> Reply:
    chances = distribution(roll.expression)
    mean = sum(total * float(chance) for total, chance in chances.items())
    tail = 1 - sum(chances.values())
    span = f"{min(chances)} and up" if tail else f"{min(chances)} to {max(chances)}"
    data: Json = {"expression": roll.expression, "success": None, "needs": None, "mean": mean, "tail": float(tail)}
    data["results"] = {str(total): float(chance) for total, chance in chances.items()}
    return Reply(data, [heading(roll.expression, (f"  {span}, on average {mean:.2f}", "dim")), *bars(_binned(chances))])


def _json(check: Check, index: int, found: Odds) -> Json:
    side = check.sides[index]
    return {
        "character": side.name,
        "skill": side.skill,
        "value": side.value,
        "success": None if found.success is None else float(found.success),
        "exactly": None if found.success is None else str(found.success),
        "needs": found.needs,
        "results": {result: float(chance) for result, chance in found.results.items()},
    }


@command(
    "odds",
    "reads",
    "odds Gru Jump --gap 12",
    "odds Ragnar Hiding --vs Sigrun:Searching",
    "odds 4d6kh3",
    events=["roll"],
)
def show_odds(call: Call, words: What, mods: Mods = None, vs: Versus = None, who: For = None) -> Reply:
    """Give the exact chances of a roll, without rolling it."""
    view = call.view
    roll = asked(call, words, mods, vs, who).decide(view)
    if isinstance(roll, FreeDice):
        return _of_dice(roll)
    assert isinstance(roll, Check)
    found = [odds(view.rules, roll, side) for side in roll.sides]

    def blocks() -> Iterator[Block]:
        for index, one in enumerate(found):
            chance = (
                "" if one.success is None else f": {percent(one.success)} to {'win' if roll.against else 'succeed'}"
            )
            yield heading(roll.attempt(index), (chance, "good"), (f", needs {one.needs}" if one.needs else "", ""))
            if len(found) == 1:
                totals = one.success is None and {int(total): chance for total, chance in one.results.items()}
                yield from bars(_binned(totals) if totals else one.results)

    rows = [_json(roll, index, one) for index, one in enumerate(found)]
    return Reply(rows[0] if len(rows) == 1 else {"rolls": rows}, blocks())
