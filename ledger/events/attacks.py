"""An attack: the attacker's check, the target's defence, the damage and the wound, as one roll.

It always has three hands. The second and third are `NOT_ROLLED` where there was no defence to roll, or no hit.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from ledger import names
from ledger.dice.evaluate import evaluate
from ledger.dice.notation import parse_start
from ledger.dice.sources import Dice, TooFew
from ledger.events.changes import character_in_cell, person_in_play, require_owner
from ledger.events.checks import Check
from ledger.events.health import (
    armour_of,
    damage_fills,
    damage_rule,
    fight_rule,
    health,
    losses_from,
    losses_text,
    require_gauges,
    wound_advice,
    wounded,
)
from ledger.events.items import NONE, damage_of, spent
from ledger.events.rolls import (
    DAMAGE_DICE,
    OWN_DICE,
    THEIR_DICE,
    AnyMod,
    Changed,
    Outcome,
    Purpose,
    Roll,
    Side,
    mods_text,
    rolled_mods_text,
    total_text,
)
from ledger.events.weapons import weapon_named, wielding_skill
from ledger.facts import LoggedEvent, World
from ledger.limits import Count, Formula, Name
from ledger.packs.schema import Pack
from ledger.refusal import Input, Refusal, action
from ledger.rights import is_gm, require_gm
from ledger.state import Character, Item

ATTACK, DEFENCE, DAMAGE = range(3)
NOT_ROLLED = Outcome((), (), 0)


class Blow(Struct, frozen=True):
    """The damage that a hit calls for."""

    # A number or dice.
    dice: str
    # The words with which the attack's description says that it landed.
    verb: str = "hits"
    # What something other than armour takes off it first, and what that thing is called.
    stopped: int = 0
    stopped_by: str = ""
    # Whether the system's rule for impaling gives the losses.
    impales: bool = False


class Attack(Roll, frozen=True, kw_only=True):
    """One character attacks another. A system's subclass gives `check` its own type, and defines `opposed`."""

    type: ClassVar[str] = "attack"

    # The check's one side is the attacker, and its `against` is the target, with no skill if they do not defend.
    check: Check
    # In a request, this may be left empty for the attacker's only weapon.
    weapon: Name = ""
    # As they were typed: a skill to use in place of the weapon's, and a defence in place of the rules' choice.
    skill: Name = ""
    defend: Name = ""
    # Whether the attacker may be down.
    anyway: bool = False
    # The rest are derived: the weapon's damage, the thing that it spends, and the target's armour.
    damage: Formula = "0"
    uses: Name = ""
    armour: Count = 0
    # Whether the losses fill a counter, such as harm.
    fills: bool = False

    def opposed(self, rules: Any, attacker: Character[Any], target: Character[Any], skill: str, weapon: Item) -> Self:
        """The attack with both sides of its check worked out, and any derived fields of the system's own."""
        raise NotImplementedError

    def weapons(self, rules: Any, attacker: Character[Any]) -> Mapping[str, Item]:
        """What the attacker can name besides the items that they carry, such as a fist."""
        return {}

    def is_defended(self, attack: Outcome) -> bool:
        """Whether the target rolls, now that the attacker has."""
        return self.target.rolls

    def judged(self, rules: Any, attack: Outcome, defence: Outcome) -> Outcome:
        """The attacker's outcome, now that any defence is known."""
        return self.check.contest(rules, attack, defence) if defence != NOT_ROLLED else attack

    def blow(self, attack: Outcome, defence: Outcome) -> Blow | None:
        """The blow that lands, if one does."""
        return Blow(self.damage) if attack.success else None

    def losses_from(self, rules: Any, blow: Blow, total: int) -> dict[str, int]:
        """What the target loses from each counter when a blow's dice come to this."""
        return losses_from(rules, damage_rule(rules).losses, total - blow.stopped, self.armour)

    def target_after(self, rules: Any, target: Character[Any]) -> Character[Any]:
        """The target after the attack."""
        return wounded(rules, target, self.losses(target.id))

    def checks(self) -> list[Check]:
        """The checks that were made, each with its own outcomes."""
        hands = 2 if self.was_rolled(DEFENCE) else 1
        return [replace(self.check, rolled=self.rolled[:hands])]

    def unrolled_defence(self) -> str:
        """A skill that the target used without rolling it, if that counts toward their experience."""
        return ""

    def defence_verb(self) -> str:
        return f"defends with {self.target.skill or 'nothing'}"

    def miss_text(self) -> str:
        return "misses"

    @property
    def attacker(self) -> Side:
        return self.check.sides[0]

    @property
    def target(self) -> Side:
        assert self.check.against
        return self.check.against

    @property
    def hit(self) -> bool:
        return self.was_rolled(DAMAGE)

    def declines_defence(self) -> bool:
        """Whether the request says that there is none, or gives a difficulty in its place."""
        return names.fold(self.defend) == NONE or bool(self.check.vs)

    def losses(self, who: str) -> dict[str, int]:
        return self.rolled[DAMAGE].effects if who == self.target.who else {}

    def format_needed(self) -> int:
        return 2

    def _require_two_sides(self) -> None:
        if len(self.check.sides) != 1 or self.check.against is None or self.attacker.who == self.target.who:
            raise Refusal("An attack takes one attacker, and someone else as its target.", "Name two characters.")

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        """A player may attack a character of their own, or an NPC who is in the fight."""
        self._require_two_sides()
        grants = require_owner(world, by, (self.attacker.who,))
        target = world.character(self.target.who)
        if is_gm(world.table, by) or target.owner == world.character(self.attacker.who).owner:
            return grants
        if not target.npc:
            require_gm(world.table, by, "attack another player's character")
        if world.fight is None or not world.fight.has(target.id):
            cure = ("A GM brings them into one. If that has been done: ", action("sync"))
            raise Refusal(f"{target.name} is not in a fight, so only a GM may attack them.", cure)
        return grants

    def decide(self, world: World) -> Self:
        rules = world.rules
        fight_rule(rules)  # Refuses a pack that has no rules for fights.
        self._require_two_sides()
        self.check.require_rollable_mods()
        if self.check.vs and self.defend:
            raise Refusal("An attack has a difficulty or a defence, not both.", "Give one.")
        attacker, target = person_in_play(world, self.attacker.who), person_in_play(world, self.target.who)
        self._require_able(rules, attacker)
        name, weapon = weapon_named(attacker, self.weapon, self.weapons(rules, attacker))
        require_gauges(rules, target, damage_rule(rules).losses)
        damage, armour = damage_of(rules, attacker, weapon.damage or "0"), armour_of(rules, target)
        check = replace(self.check, rolled=(), entered=False)
        armed = replace(
            self, check=check, weapon=name, damage=damage, uses=weapon.uses, armour=armour, fills=damage_fills(rules)
        )
        armed._with_ammunition_spent(rules, attacker)  # Refuses an attacker who has none left.
        skill = self.skill or wielding_skill(rules, attacker, name, weapon)
        return armed.opposed(rules, attacker, target, skill, weapon)

    def with_sides(self, attacker: Side, target: Side) -> Self:
        return replace(self, check=replace(self.check, sides=(attacker,), against=target))

    def _require_able(self, rules: Pack, attacker: Character[Any]) -> None:
        if not self.anyway and (state := health(rules, attacker)):
            raise Refusal(f"{attacker.name} is {state}.", ("If they attack all the same, add ", Input("anyway"), "."))

    def _with_ammunition_spent(self, rules: Pack, attacker: Character[Any]) -> Character[Any]:
        try:
            return spent(rules, attacker, self.uses, 1) if self.uses else attacker
        except Refusal:
            raise Refusal(f"{attacker.name} has no {self.uses} left.", "Name another weapon, or get more.") from None

    def without_wording(self) -> Self:
        return replace(self, check=self.check.without_wording())

    def actors(self) -> dict[str, str]:
        return self.check.actors()

    def reads(self) -> Sequence[str]:
        return self.check.reads()

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.check.mentions(world, id)

    def rollers(self) -> Iterable[str]:
        return self.attacker.who, self.target.who, self.attacker.who

    def hands(self) -> int:
        return len(self.dice_inputs())

    def dice_inputs(self) -> list[str]:
        return [OWN_DICE, THEIR_DICE, DAMAGE_DICE]

    def must_use_all(self, index: int, outcome: Outcome) -> bool:
        """People roll the defence and the damage along with the attack, before they know if those are needed."""
        may_be_needless = index == DAMAGE or (index == DEFENCE and self.target.rolls)
        return bool(outcome.dice) or not may_be_needless

    def was_rolled(self, index: int) -> bool:
        return index == ATTACK or self.rolled[index] != NOT_ROLLED

    def purposes(self) -> list[Purpose]:
        return self.check.purposes()

    def keeps_faces_of(self, original: Self, index: int) -> bool:
        """Another weapon or defence may have other dice, so faces are compared for each kind of die."""
        if index == ATTACK:
            return super().keeps_faces_of(original, index)
        old, new = _faces_by_sides(original.rolled[index]), _faces_by_sides(self.rolled[index])
        return all(was == now for sides in old for was, now in zip(old[sides], new.get(sides, ()), strict=False))

    def modified(self, mods: Sequence[AnyMod], clear: bool) -> Self:
        return replace(self, check=self.check.modified(mods, clear))

    def recast(self, who: dict[str, str]) -> Self:
        return replace(self, check=self.check.recast(who))

    def resolve(self, rules: Any, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        attack, defence = self.check.throw_hand(rules, self.attacker, hands[ATTACK]), NOT_ROLLED
        if self.is_defended(attack):
            defence = self.check.throw_hand(rules, self.target, hands[DEFENCE])
        attack = self.judged(rules, attack, defence)
        blow = self.blow(attack, defence)
        if blow is None:
            return attack, defence, NOT_ROLLED
        try:
            total = max(0, evaluate(blow.dice, dice=hands[DAMAGE]))
        except TooFew as lack:
            lack.expression = blow.dice
            raise
        losses = self.losses_from(rules, blow, total)
        return attack, defence, Outcome(*hands[DAMAGE].take(), total, success=True, effects=losses)

    def cells(self, id: str) -> tuple[str, ...]:
        return tuple(self.reads())

    def parts(self, id: str) -> list[tuple[str, ...]]:
        return [self.cells(id)]

    def evolve(self, cell: str, value: Character[Any] | None, rules: Any, event: LoggedEvent) -> Character[Any]:
        character = character_in_cell(cell, value)
        if cell == self.target.who:
            return self.target_after(rules, character)
        self._require_able(rules, character)
        return self._with_ammunition_spent(rules, character)

    def aftermath(self, rules: Any, changed: Changed) -> Iterable[str]:
        return (*self.check.aftermath(rules, changed), *wound_advice(rules, self, changed))

    def rolled_check(self) -> Check:
        """The check with the outcomes of both its sides, for showing them."""
        return replace(self.check, rolled=self.rolled[:DAMAGE])

    def landed(self) -> Blow | None:
        return self.blow(self.rolled[ATTACK], self.rolled[DEFENCE])

    def facts_of_hand(self, index: int) -> dict[str, object]:
        """The JSON of the attacker's hand also has the defence and the damage, so it can be read alone."""
        blow, damage = self.landed(), self.rolled[DAMAGE]
        if index == DAMAGE:
            return {"character": self.attacker.name, "expression": blow.dice if blow else None}
        facts = {key: fact for key, fact in self.rolled_check().facts_of_hand(index).items() if key != "winner"}
        if index == DEFENCE:
            return facts
        target = self.target
        against: dict[str, object] = {"character": target.name, "skill": target.skill or None, "value": target.value}
        if self.was_rolled(DEFENCE):
            defence = self.rolled[DEFENCE]
            against = self.facts_of_hand(DEFENCE) | {"dice": defence.dice, "total": defence.total}
        return facts | {
            "weapon": self.weapon,
            "against": against,
            "hit": self.hit,
            "damage": damage.total,
            "damage_dice": damage.dice,
            "armour": self.armour,
            "lost": damage.effects,
        }

    def order(self) -> Iterable[int]:
        """The whole attack is one line."""
        return (ATTACK,)

    def heading(self, index: int) -> str:
        return f"{self.attacker.name} attacks {self.target.name} with {self.weapon}"

    def working(self, index: int) -> str:
        attack = self.rolled_check().working(ATTACK)
        if self.was_rolled(DEFENCE):
            return f"{attack}, {self.target.name} {self.defence_text()}"
        is_worth_saying = not self.target.rolls and (self.target.skill or self.target.mods)
        return f"{attack} ({self.defence_text()})" if is_worth_saying else attack

    def defence_text(self) -> str:
        target = self.target
        if self.rolled and self.was_rolled(DEFENCE):
            return f"{self.defence_verb()}: {self.rolled_check().working(DEFENCE)}"
        return (f"{target.skill} {target.value}" if target.skill else "no defence") + mods_text(target.mods)

    def damage_text(self, blow: Blow) -> str:
        """The damage, and what was taken off it."""
        reductions = {blow.stopped_by: blow.stopped, "armour": self.armour}
        less = names.listed(f"{amount} {name}" for name, amount in reductions.items() if amount)
        return total_text(blow.dice, self.rolled[DAMAGE]) + (f", less {less}" if less else "")

    def verdict(self, index: int) -> str:
        blow = self.landed()
        if blow is None:
            return self.miss_text()
        wound = f"{self.target.name} {'takes' if self.fills else 'loses'} {self.losses_text()}"
        return f"{blow.verb} for {self.damage_text(blow)}, and {wound}"

    def losses_text(self) -> str:
        return losses_text({counter: loss for counter, loss in self.losses(self.target.who).items() if loss})

    def went_well(self, index: int) -> bool:
        return self.hit

    def explanations(self) -> Iterable[str]:
        return (*self.check.explanations(), *(parse_start(self.damage).readings if self.hit else ()))

    def intent(self) -> str:
        mods = mods_text((*self.attacker.mods, *self.check.mods))
        mods += rolled_mods_text(self.check.rolled_mods)
        against = self.check.vs or self.defence_text()
        return f"{self.heading(ATTACK)} ({self.attacker.skill} {self.attacker.value}{mods} against {against})"


def _faces_by_sides(outcome: Outcome) -> dict[int, list[int]]:
    by_sides: dict[int, list[int]] = {}
    for sides, face in outcome.faces():
        by_sides.setdefault(sides, []).append(face)
    return by_sides


def checks_in(roll: Roll) -> list[Check]:
    """The checks that a roll is made of."""
    if isinstance(roll, Attack):
        return roll.checks()
    return [roll] if isinstance(roll, Check) else []
