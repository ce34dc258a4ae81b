"""Starting a fight, joining it, leaving it and ending it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.evaluate import evaluate
from ledger.dice.notation import rolls_dice
from ledger.dice.rewriting import written_out
from ledger.dice.sources import Dice, require_all_used
from ledger.events.changes import character_in_cell, names_by_id, person_in_play
from ledger.events.conditions import without_condition
from ledger.events.health import fight_rule, health
from ledger.events.rolled_values import RolledValues, roll_values, validate_rolled_values
from ledger.events.rolls import faces_text
from ledger.events.turn_order import characters_in, initiative_key, order_text, present_turn, require_fight
from ledger.events.turns import Endings, endings_text
from ledger.facts import Facts, LoggedEvent, World, shared_event
from ledger.limits import Count, Name, Number
from ledger.packs.schema import Pack
from ledger.refusal import Refusal, action, counted, leave_out
from ledger.rights import require_gm
from ledger.state import FIGHT, PARTY, Character, Fight, Fighter, Turn
from ledger.systems.protocol import system_of

# The two sides, by whether they are the NPCs.
_SIDES = {False: PARTY, True: "npcs"}


class FightChange(Facts, frozen=True, kw_only=True):
    """A GM's change to the fight."""

    def format_needed(self) -> int:
        return 2

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        return require_gm(world.table, by, "start, end or change a fight").grants[-1:]

    def cells(self, id: str) -> tuple[str, ...]:
        return (FIGHT,)


class Entrance(FightChange, frozen=True, kw_only=True):
    """Characters enter a fight, at its start or later, and take their places in its order."""

    # Their names, by id.
    who: dict[str, Name]
    # The initiative that was typed for some of them, by id. It is used in place of the pack's formula.
    called: dict[str, Number] = {}
    # Whether the GM gives their places, so that there is no initiative at all.
    as_listed: bool = False
    # What was rolled, by the id of a character or the name of a side, and whether those were real dice.
    throws: RolledValues = {}
    entered: bool = False
    fighters: tuple[Fighter, ...] = ()

    def has_real_dice(self) -> bool:
        return self.entered

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.who, ()

    def side_rolls(self, world: World) -> dict[str, int]:
        """What each side has rolled already."""
        return {}

    def _formulas(self, world: World) -> dict[str, str]:
        """The formula for each initiative that is still unknown, by the id of a character or the name of a side."""
        rules, people = world.rules, [person_in_play(world, who) for who in self.who]
        rule = fight_rule(rules)
        if self.as_listed:
            return {}
        formulas = {one.id: _initiative(rules, one) for one in people if one.id not in self.called}
        sides = dict.fromkeys(_SIDES[one.npc] for one in people if rule.side_dice)
        return {side: rule.side_dice or "" for side in sides if side not in self.side_rolls(world)} | formulas

    def to_roll(self, world: World) -> dict[str, str]:
        return {key: formula for key, formula in self._formulas(world).items() if rolls_dice(formula)}

    def with_dice(self, to_roll: Mapping[str, str], hands: Sequence[Dice]) -> Self:
        throws: RolledValues = {}
        for (key, formula), dice in zip(to_roll.items(), hands, strict=True):
            throws |= roll_values({key: formula}, dice)
        require_all_used(hands)
        return replace(self, throws=throws)

    def decide(self, world: World) -> Self:
        who = names_by_id(world, self.who)
        formulas, to_roll = self._formulas(world), self.to_roll(world)
        if self.called and (self.as_listed or not self.called.keys() <= who.keys()):
            raise Refusal("The order is given by totals, or as it is listed, and not both.", "Give one.")
        if to_roll or self.throws or self.entered:
            validate_rolled_values(to_roll, self.throws)
        totals = self.side_rolls(world) | self.called
        for key, formula in formulas.items():
            totals[key] = self.throws[key].total if key in self.throws else evaluate(formula)
        fighters = [
            Fighter(one.id, one.name, one.npc, totals.get(one.id), totals.get(_SIDES[one.npc]))
            for one in map(world.character, who)
        ]
        return replace(
            self, who=who, fighters=tuple(fighters if self.as_listed else sorted(fighters, key=initiative_key))
        )

    def _fighters_text(self) -> str:
        rolled = [f"{self.who.get(key, key)} {faces_text(outcome.dice)}" for key, outcome in self.throws.items()]
        return order_text(self.fighters) + (f" (rolled: {', '.join(rolled)})" if rolled else "")


def _initiative(rules: Pack, character: Character[Any]) -> str:
    system = system_of(rules)
    own = system.own_initiative(rules, character) if system.own_initiative else None
    return own or written_out(rules.rounded(fight_rule(rules).order), system.variables(rules, character.sheet))


@shared_event
class StartFight(Entrance, frozen=True, kw_only=True):
    type: ClassVar[str] = "fight-start"

    # The id of the first fighter who is not down.
    first: Name = ""

    def decide(self, world: World) -> Self:
        decided = super().decide(world)
        able = [one.who for one in decided.fighters if not health(world.rules, world.character(one.who))]
        if not able:
            raise Refusal("All of them are down.", ("See who is not: ", action("party")))
        return replace(decided, first=able[0])

    def evolve(self, cell: str, value: Fight | None, rules: Pack, event: LoggedEvent) -> Fight:
        if value is not None:
            cure = ("Bring others in with ", action("fight add", "NAME"), ", or first: ", action("fight end"))
            raise Refusal("A fight is already under way.", cure)
        return Fight(self.fighters, Turn(event.id, 1, self.first, self.who[self.first]))

    def describe(self) -> str:
        return f"A fight began: {self._fighters_text()}"


@shared_event
class JoinFight(Entrance, frozen=True, kw_only=True):
    """Latecomers go in by their initiative, or `after` the fighter with that id, or else last."""

    type: ClassVar[str] = "fight-add"

    fight: Name = ""
    after: Name = ""

    def side_rolls(self, world: World) -> dict[str, int]:
        order = require_fight(world.fight).order
        return {_SIDES[one.npc]: one.side_roll for one in order if one.side_roll is not None}

    def decide(self, world: World) -> Self:
        fight = require_fight(world.fight)
        if self.after and not (self.as_listed and fight.has(self.after)):
            raise Refusal(f"{world.character(self.after).name} is not in the fight.", leave_out("after"))
        return replace(super().decide(world), fight=fight.id)

    def evolve(self, cell: str, value: Fight | None, rules: Pack, event: LoggedEvent) -> Fight:
        fight = require_fight(value, self.fight)
        after = self.after
        for newcomer in self.fighters:
            if fight.has(newcomer.who):
                cure = ("To move them, first: ", action("fight remove", newcomer.name))
                raise Refusal(f"{newcomer.name} is already in the fight.", cure)
            if newcomer.who == fight.turn.who:
                cure = ("End that first: ", action("next"))
                raise Refusal(f"It is still {newcomer.name}'s turn, so they cannot take a new place.", cure)
            order = [fighter for fighter in fight.order if fighter.who != newcomer.who]
            if len(order) == limits.CAST:
                raise Refusal(f"A fight takes at most {limits.CAST} characters.", "End it, and start another.")
            order.insert(_place_for(newcomer, order, after), newcomer)
            fight = replace(fight, order=tuple(order))
            if after:
                # The next newcomer follows this one.
                after = newcomer.who
        return fight

    def describe(self) -> str:
        return f"Joined the fight: {self._fighters_text()}"


def _place_for(newcomer: Fighter, order: list[Fighter], after: str) -> int:
    for place, fighter in enumerate(order):
        if fighter.who == after:
            return place + 1
        if None not in (newcomer.initiative, fighter.initiative) and initiative_key(newcomer) < initiative_key(fighter):
            return place
    return len(order)


@shared_event
class LeaveFight(FightChange, frozen=True, kw_only=True):
    """Characters take no more turns, as when they flee."""

    type: ClassVar[str] = "fight-remove"

    who: dict[str, Name]
    fight: Name = ""

    def decide(self, world: World) -> Self:
        return replace(self, who=names_by_id(world, self.who), fight=require_fight(world.fight).id)

    def evolve(self, cell: str, value: Fight | None, rules: Pack, event: LoggedEvent) -> Fight:
        fight = require_fight(value, self.fight)
        for who, name in self.who.items():
            if not fight.has(who):
                raise Refusal(f"{name} is not in the fight.", ("See who is: ", action("fight")))
        order = (replace(one, has_left=True) if one.who in self.who else one for one in fight.order)
        return replace(fight, order=tuple(order))

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.who, ()

    def describe(self) -> str:
        return f"{names.listed(self.who.values())} left the fight"


@shared_event
class EndFight(FightChange, frozen=True, kw_only=True):
    """Ends the fight, and with it the conditions that were to last some rounds."""

    type: ClassVar[str] = "fight-end"

    fight: Name = ""
    rounds: Count = 0
    # The names of the fighters by id, and the conditions that they lose.
    who: dict[str, Name] = {}
    ends: Endings = {}

    def decide(self, world: World) -> Self:
        fight = require_fight(world.fight)
        fighters = list(characters_in(world, fight))
        who = {one.id: one.name for one in fighters}
        ends = {one.id: one.timers for one in fighters if one.timers}
        return replace(self, fight=fight.id, rounds=present_turn(world, fight).round, who=who, ends=ends)

    def cells(self, id: str) -> tuple[str, ...]:
        return (FIGHT, *self.who)

    def evolve(self, cell: str, value: Any, rules: Pack, event: LoggedEvent) -> Character[Any] | None:
        if cell == FIGHT:
            require_fight(value, self.fight)
            return None
        # This reads the character's timers and not `ends`, because another clone may have set a condition meanwhile.
        character = character_in_cell(cell, value)
        return reduce(without_condition, character.timers, character)

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.ends, ()

    def describe(self) -> str:
        return ". ".join((f"The fight ended after {counted(self.rounds, 'round')}", *endings_text(self.who, self.ends)))
