"""A fight's order and turns."""

from typing import Annotated

from cli.app import fights
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.declare import argument, command, option
from cli.parsing.notations import with_equals_attached
from cli.parsing.parameters import OwnDice
from cli.parsing.roll_terms import parse_real_dice
from cli.render.fight_recap import fight_recap_json, fight_recap_lines
from cli.render.fights import advice_lines, fight_json, fight_lines, turn_lines
from cli.render.reply import Json, Reply, hint, prose
from ledger import limits, names
from ledger.events.fights import Entrance
from ledger.refusal import Refusal
from projections.reports.fights import fight_view

_WHO = "Characters or groups. NAME=N gives an initiative that was called out."
Order = Annotated[
    str | None,
    option("Take them as listed, with no initiative.", "--order", value="[NAMES]", complete=completers.people),
]


@command("fight", "reads", "fight")
def fight(context: CommandContext) -> Reply:
    """Show the order, whose turn it is, and everyone's health."""
    found = fight_view(context.reader.view)
    nothing = [prose("No fight is under way. Start one: rollbook fight start")]
    return Reply({"fight": fight_json(found)}, fight_lines(found) if found else nothing)


@command(
    "fight start",
    "writes",
    "fight start party npcs",
    "fight start Ann=17 Bo=9 Gob1-5",
    "fight start --order Gob1,Ann,Gob2",
)
def start(
    context: CommandContext,
    words: Annotated[
        list[str] | None, argument(f"{_WHO} By default, everyone.", "[NAME[=N]]...", completers.people)
    ] = None,
    order: Order = None,
    dice: OwnDice = None,
) -> Reply:
    """Start a fight, in the order that the rules give (GM)."""
    return _order_reply(context, fights.start(context.writer, _entrants(words, order, dice)))


@command("fight add", "writes", "fight add Wolf1-3", "fight add Olga --after Ann")
def add(
    context: CommandContext,
    words: Annotated[list[str], argument(_WHO, "NAME[=N]...", completers.people)],
    after: Annotated[
        str | None, option("Put them after this fighter.", "--after", value="NAME", complete=completers.person)
    ] = None,
    dice: OwnDice = None,
) -> Reply:
    """Bring latecomers into the fight (GM)."""
    return _order_reply(context, fights.add(context.writer, _entrants(words, None, dice), after))


@command("fight remove", "writes", "fight remove Gob4,Gob5")
def remove(
    context: CommandContext, words: Annotated[list[str], argument("Who leaves.", "NAME...", completers.people)]
) -> Reply:
    """Take characters out of the order, as when they flee (GM)."""
    changed = fights.remove(context.writer, words)
    assert changed.recorded
    return context.reply_to(changed.recorded, {"fight": fight_json(changed.fight)}, advice_lines(changed.fight))


@command("fight end", "writes", "fight end")
def end(context: CommandContext) -> Reply:
    """End the fight, with a recap (GM)."""
    ended = fights.end(context.writer)
    data: Json = {"fight": None, "recap": fight_recap_json(ended.rounds, ended.recap)}
    return context.reply_to(ended.recorded, data, fight_recap_lines(ended.recap), with_effects=False)


@command("next", "writes", "next")
def next_turn(context: CommandContext) -> Reply:
    """End the turn. The downed are skipped, and conditions run out. `n` is short for it."""
    changed = fights.next_turn(context.writer)
    assert changed.recorded and changed.fight
    lines = turn_lines(changed.fight, changed.recorded)
    return context.reply_to(changed.recorded, {"fight": fight_json(changed.fight)}, lines, with_effects=False)


def _entrants(words: list[str] | None, order: str | None, dice: str | None) -> fights.Entrants:
    """Those whom --order names come first."""
    who, called = [order] if order else [], dict[str, int]()
    for word in ",".join(with_equals_attached(words or ())).split(","):
        name, equals, total = word.partition("=")
        if equals and names.same(name, called):
            raise Refusal(f"{name}'s initiative is given twice.", "Give it once.")
        if equals:
            called[name] = limits.whole_number(total, f"{name}'s initiative")
        elif name.isdigit() and who:
            raise Refusal(f"'{name}' is not a character.", f"For an initiative, write {who[-1]}={name}.")
        if name.strip():
            who.append(name)
    return fights.Entrants(who, called, order is not None, parse_real_dice(dice))


def _order_reply(context: CommandContext, changed: fights.FightChanged) -> Reply:
    if changed.recorded is None or changed.fight is None:
        assert isinstance(changed.facts, Entrance)
        return context.reply_without_dice(f"Initiative for {names.listed(changed.facts.who.values())}")
    lines = list(fight_lines(changed.fight))
    if without := [one.label for one in changed.fight.order if not one.gauges]:
        lines.append(hint(f"No HP yet, so not to be wounded: {names.listed(without)}. Use: rollbook track NAME HP=N/N"))
    return context.reply_to(changed.recorded, {"fight": fight_json(changed.fight)}, lines)
