"""A FANGS attack is a check. Only if it succeeds does the target parry or dodge, with a check of their own."""

from collections.abc import Iterator, Mapping
from typing import Self

from msgspec.structs import replace

from ledger import names
from ledger.dice.evaluate import total_at_best
from ledger.events import attacks, checks
from ledger.events.attacks import ATTACK, DAMAGE, DEFENCE, Blow
from ledger.events.health import health, losses_from
from ledger.events.items import with_item
from ledger.events.rolls import Changed, Mod, Outcome, Side
from ledger.events.weapons import skill_for, without_copy_number
from ledger.limits import Count, Name
from ledger.refusal import Input, Message, Refusal, action
from ledger.state import Item
from ledger.systems.fangs.checks import Check
from ledger.systems.fangs.damage import unarmed_damage
from ledger.systems.fangs.pack import FightRule, Rules
from ledger.systems.fangs.sheet import DAMAGE_MODIFIER, FangsCharacter, skill_names

_SPECIALS = ("special", "critical")


class Attack(attacks.Attack, frozen=True, kw_only=True):
    """A FANGS attack. Its `damage` includes the die of the attacker's Damage Modifier."""

    check: Check
    impales: bool = False
    # The item that the target parries with, and its SP. A defence with no item is a dodge.
    parry: Name = ""
    parry_sp: Count = 0

    def weapons(self, rules: Rules, attacker: FangsCharacter) -> Mapping[str, Item]:
        """The unarmed attacks, without the Damage Modifier, which `opposed` adds as it does for any weapon."""
        return {skill: Item(damage=str(unarmed_damage(rules, attacker, skill, 0))) for skill in rules.damage.attacks}

    def opposed(self, rules: Rules, attacker: FangsCharacter, target: FangsCharacter, skill: str, weapon: Item) -> Self:
        damage = _with_modifier(self.damage, attacker.sheet.damage_modifier or 0)
        parry, defence = self._defence(rules, target)
        parry_sp = (target.items[parry].sp or 0) if parry else 0
        attack = replace(self, damage=damage, impales=weapon.impales, parry=parry, parry_sp=parry_sp)
        return attack.with_sides(self.check.side_for(rules, attacker, skill, None), defence)

    def _defence(self, rules: Rules, target: FangsCharacter) -> tuple[str, Side]:
        """The item that parries, if one does, and the target's side."""
        undefended = "", Side(target.id, target.name)
        if self.declines_defence() or (health(rules, target) and not self.defend):
            return undefended
        parries = {name: self.check.opposition(rules, target, skill) for name, skill in _parries(rules, target).items()}
        if self.defend:
            fight = rules.fight or FightRule()
            choices = list(filter(None, (*parries, *(side.skill for side in parries.values()), fight.dodge)))
            cure = ("To parry, an item needs ", Input("sp"), ", and a skill of theirs.")
            chosen = names.same(self.defend, choices) or self._by_prefix(parries, choices, target.name, cure)
            if chosen == fight.dodge and chosen not in parries:
                return "", self._dodge(rules, fight, target)
            parries = {name: side for name, side in parries.items() if chosen in (name, side.skill)}
        if not parries:
            return undefended
        best = max(parries, key=lambda name: (parries[name].resistance(), target.items[name].sp))
        return best, parries[best]

    def _by_prefix(self, parries: Mapping[str, Side], choices: list[str], name: str, cure: Message) -> str:
        """The defence that `defend` is the start of. Items come first, or "shi" could be a shield or Shield Parry."""
        item = names.find_loosely(self.defend, parries, "item")
        return item or names.match_loosely(self.defend, choices, f"defence of {name}'s called", cure)

    def _dodge(self, rules: Rules, fight: FightRule, target: FangsCharacter) -> Side:
        if not names.same(fight.dodge, skill_names(rules, target.sheet)):
            enter = action("adjust", target.name, f"{fight.dodge}=N", Input("note"), "REASON")
            raise Refusal(f"{target.name} has no {fight.dodge} yet.", ("A GM enters it: ", enter))
        side = self.check.opposition(rules, target, fight.dodge)
        penalty = self.armour * fight.dodge_penalty
        return replace(side, mods=(*side.mods, Mod(-penalty, "armour"))) if penalty else side

    def is_defended(self, attack: Outcome) -> bool:
        return self.target.rolls and bool(attack.success)

    def judged(self, rules: Rules, attack: Outcome, defence: Outcome) -> Outcome:
        return attack

    def blow(self, attack: Outcome, defence: Outcome) -> Blow | None:
        if not attack.success or (defence.success and not self.parry):
            return None
        blow = Blow(self.damage)
        if attack.result in _SPECIALS and self.impales:
            blow = Blow(self.damage, "impales", impales=True)
        elif attack.result in _SPECIALS:
            blow = Blow(str(total_at_best(self.damage)), f"lands a {attack.result}")
        return replace(blow, stopped=self.parry_sp, stopped_by=self.parry) if defence.success else blow

    def losses_from(self, rules: Rules, blow: Blow, total: int) -> dict[str, int]:
        if blow.impales and rules.fight:
            return losses_from(rules, rules.damage.losses | rules.fight.impale, total - blow.stopped, self.armour)
        return super().losses_from(rules, blow, total)

    def target_after(self, rules: Rules, target: FangsCharacter) -> FangsCharacter:
        """An item that parries more damage than it has SP is nicked."""
        item = target.items.get(self.parry)
        if item and rules.fight and self.rolled[DEFENCE].success and self.rolled[DAMAGE].total > self.parry_sp:
            nicked = replace(item, sp=max(0, (item.sp or 0) - rules.fight.nick))
            target = with_item(target, self.parry, nicked, item.count)
        return super().target_after(rules, target)

    def aftermath(self, rules: Rules, changed: Changed) -> Iterator[str]:
        yield from super().aftermath(rules, changed)
        if not self.hit:
            return
        for _, character in changed:
            if character.id == self.attacker.who and not character.npc and character.sheet.damage_modifier is None:
                yield f"No GM has entered {character.name}'s {DAMAGE_MODIFIER} yet, so none was added."

    def checks(self) -> list[checks.Check]:
        """The attack and the defence as two checks, since neither is judged against the other."""
        alone = replace(self.check, against=None, rolled=(self.rolled[ATTACK],))
        defence = Check(sides=(self.target,), no_critical=self.check.no_critical, rolled=(self.rolled[DEFENCE],))
        return [alone, defence] if self.was_rolled(DEFENCE) else [alone]

    def defence_verb(self) -> str:
        verb = "parry" if self.parry else "dodge"
        if self.rolled[DEFENCE].success:
            return "parries" if self.parry else "dodges"
        return f"fumbles the {verb}" if self.rolled[DEFENCE].result == "fumble" else f"fails to {verb}"

    def miss_text(self) -> str:
        return "fumbles" if self.rolled[ATTACK].result == "fumble" else "misses"


def _with_modifier(damage: str, modifier: int) -> str:
    """The damage with a Damage Modifier added as dice whose highest total it is: 4 is 1d4, and 5 is 1d4+1."""
    if modifier <= 1:
        added = f"{modifier:+}" if modifier else ""
    else:
        added = f"+1d{modifier - 1}+1" if modifier % 2 else f"+1d{modifier}"
    return added.removeprefix("+") if damage == "0" and added else damage + added


def _parries(rules: Rules, target: FangsCharacter) -> dict[str, str]:
    """The skill of each item in hand that has SP left, by the item's name. A mace uses Mace Parry, or else Mace."""
    skills = {}
    for name, item in target.items.items():
        own_parry = replace(item, skill=f"{item.skill or without_copy_number(name)} Parry")
        skill = skill_for(rules, target, name, own_parry) or skill_for(rules, target, name, item)
        if item.sp and not item.stowed and skill in skill_names(rules, target.sheet):
            skills[name] = skill or ""
    return skills
