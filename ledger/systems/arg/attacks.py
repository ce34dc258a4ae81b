"""An ARG attack is an opposed check, with wounds counting against both sides."""

from typing import Self

from msgspec.structs import replace

from ledger import names
from ledger.events import attacks
from ledger.events.checks import condition_mods
from ledger.events.health import health
from ledger.events.rolls import Side
from ledger.events.weapons import skill_for, without_copy_number
from ledger.state import Item
from ledger.systems.arg.checks import Check
from ledger.systems.arg.pack import Rules
from ledger.systems.arg.sheet import ArgCharacter
from ledger.systems.arg.wounds import wound_mods


class Attack(attacks.Attack, frozen=True, kw_only=True):
    check: Check

    def opposed(self, rules: Rules, attacker: ArgCharacter, target: ArgCharacter, skill: str, weapon: Item) -> Self:
        if self.check.vs:
            defence, opponent = Side(target.id, target.name), None
        else:
            defence = self._defence(rules, target)
            defence = opponent = replace(defence, mods=defence.mods + wound_mods(rules, target))
        side = self.check.side_for(rules, attacker, self.skill or _own_skill(attacker, self.weapon, skill), opponent)
        return self.with_sides(replace(side, mods=side.mods + wound_mods(rules, attacker)), defence)

    def unrolled_defence(self) -> str:
        return "" if self.target.rolls else self.target.skill

    def _defence(self, rules: Rules, target: ArgCharacter) -> Side:
        """The target's best skill among the items that they carry, or 0. Someone who is down has 0."""
        unarmed = Side(target.id, target.name, mods=condition_mods(target), rolls=self.check.both_roll)
        skills = _defending_skills(rules, target)
        if self.declines_defence() or (health(rules, target) and not self.defend):
            return unarmed
        if self.defend:
            # The defence may be named by its item or by its skill.
            item = names.same(self.defend, skills)
            return self.check.opposition(rules, target, skills[item] if item else self.defend)
        sides = [self.check.opposition(rules, target, skill) for skill in skills.values()]
        return max(sides, key=Side.resistance, default=unarmed)


def _own_skill(character: ArgCharacter, item: str, skill: str) -> str:
    """Ranks in one weapon count for an item of that name, in place of the skill of its class."""
    skills = character.sheet.skills
    own = names.same(item, skills) or names.same(without_copy_number(item), skills)
    return own if own and skills[own].weapon_of == skill else skill


def _defending_skills(rules: Rules, target: ArgCharacter) -> dict[str, str]:
    """The skill of each item in hand that can defend, by the item's name. A rope used with Climbing cannot."""
    groups = rules.fight.defence_groups if rules.fight else ()
    skills = {}
    for name, item in target.items.items():
        skill = None if item.stowed else skill_for(rules, target, name, item)
        if skill and (item.damage or skill not in rules.listed_skills or rules.listed_skills[skill] in groups):
            skills[name] = _own_skill(target, name, skill)
    return skills
