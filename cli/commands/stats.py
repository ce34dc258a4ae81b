"""Statistics."""

from collections.abc import Iterator
from typing import Annotated

from cli.call import Call
from cli.declare import argument, command
from cli.reply import BLANK, Block, Line, Reply, heading, line, prose
from ledger import names
from ledger.dice.notation import faces
from ledger.dice.sources import die_name
from projections import cast
from projections.fairness import fairness, histogram
from projections.statistics import Roller, Tally, by_character, by_member, grouped, tallies
from projections.story import Json

KINDS = {False: "generated", True: "real"}
LEVELS = " ▁▂▃▄▅▆▇█"
BAR = 36


def tally_json(tally: Tally) -> Json:
    dice = {
        die_name(sides): {
            "faces": {str(face): counts[face] for face in sorted(counts)},
            "rolls": test.rolls,
            "p": test.p,
            "verdict": test.verdict,
        }
        for sides, counts in sorted(tally.dice.items())
        for test in [fairness(sides, counts)]
    }
    return {"checks": tally.checks, "successes": tally.successes, "expected": round(tally.expected, 6), "dice": dice}


def _tally_lines(kind: str, tally: Tally, tall: bool) -> Iterator[Block]:
    yield prose((f"{kind} dice", "id"), f": {tally.luck_text()}" if tally.checks else "", indent=2)
    for sides, counts in sorted(tally.dice.items()):
        test, bins = fairness(sides, counts), histogram(sides, counts)
        most, label = max(bins.values()), f"    {die_name(sides):<5}"
        spark = "".join(LEVELS[-(-count * (len(LEVELS) - 1) // most)] for count in bins.values())
        chart = "" if tall else f"{faces(sides)[0]} {spark} {faces(sides)[-1]}  "
        yield Line(
            [label, chart, f"{test.rolls:,} rolled; ", (test.verdict, "warn" if test.suspicious else "dim")], len(label)
        )
        width = max(map(len, bins))
        for face, count in bins.items() if tall else ():
            yield line(f"      {face:>{width}} ", ("█" * round(BAR * count / most), "id"), (f" {count:,}", "dim"))


@command("stats", "reads", "stats", "stats Ragnar")
def stats(
    call: Call, name: Annotated[str | None, argument("One character or member, in detail.", "[NAME]")] = None
) -> Reply:
    """Show how the dice have fallen, and whether they look fair."""
    view = call.view
    found = tallies(view, call.shell.progress)
    member = by_member(view)
    if name is None:
        sections = {"characters": grouped(found, by_character(view)), "members": grouped(found, member)}
    elif not cast.lookup(view, name) and (person := names.find(name, {member(one) for one in found}, "member")):
        sections = {"characters": {}, "members": grouped(found, lambda one: person if member(one) == person else None)}
    else:
        character = cast.one(view, name)

        def only(roller: Roller) -> str | None:
            return character.name if roller.who == character.id else None

        sections = {"characters": grouped(found, only), "members": {}}

    def blocks() -> Iterator[Block]:
        for section, groups in sections.items():
            for label, kinds in groups.items():
                yield heading(label, ("  at the keyboard" * (section == "members"), "dim"))
                yield from (
                    block for real, tally in kinds.items() for block in _tally_lines(KINDS[real], tally, bool(name))
                )
            yield from [BLANK] * bool(groups)
        rolls = sum(len(kinds) for groups in sections.values() for kinds in groups.values())
        yield prose(
            (
                "Undone rolls are counted, and hidden ones once revealed." if rolls else "No dice have been rolled.",
                "dim",
            )
        )

    data: Json = {
        section: {
            label: {KINDS[real]: tally_json(tally) for real, tally in kinds.items()} for label, kinds in groups.items()
        }
        for section, groups in sections.items()
    }
    return Reply(data, blocks())
