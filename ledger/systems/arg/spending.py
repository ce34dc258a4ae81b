"""Spending an ARG character's points: groups, the two-thirds rule, other professions and backgrounds."""

from typing import Annotated, ClassVar, Self

from msgspec.structs import replace

from ledger import names
from ledger.events.changes import CharacterChange, require_creating
from ledger.events.characters import spelled
from ledger.events.spending import SpendForRanks
from ledger.facts import World
from ledger.limits import Count, Name
from ledger.refusal import Refusal, command, counted
from ledger.systems.arg.creation import fresh_group
from ledger.systems.arg.pack import BACKGROUND, EXTRA, Rules
from ledger.systems.arg.sheet import Hero, Sheet, Skill, home, is_group, named, skills, variables, with_ranks
from ledger.systems.protocol import Flag

NEW_SKILL = "A skill that no list has takes --group GROUP, or --group background."


class Buy(CharacterChange, frozen=True, kw_only=True):
    type: ClassVar[str] = "buy"

    group: Name
    price: Count = 0

    def complete(self, world: World, character: Hero) -> Self:
        rules: Rules = world.rules
        group = names.match(self.group, rules.of_kind("optional"), "optional group")
        return replace(self, group=group, price=rules.creation.optional_group_cost)

    def change(self, rules: Rules, hero: Hero) -> Hero:
        require_creating(hero)
        if self.group in hero.sheet.groups:
            raise Refusal(f"{hero.name} already has {self.group}.", f"See it: {command('sheet', hero.name)}")
        sheet = _drawn(hero, hero.sheet, EXTRA, self.price)
        group = fresh_group(rules, variables(rules, sheet), self.group)
        return replace(hero, sheet=replace(sheet, groups=sheet.groups | {self.group: group}))

    def describe(self) -> str:
        return f"{self.name} bought {self.group} for {counted(self.price, 'extra point')}"


def _drawn(hero: Hero, sheet: Sheet, pool: str, points: int) -> Sheet:
    left = sheet.pools.get(pool, 0)
    if points > left:
        cure = f"Take some back with a negative number, as in {command('spend', hero.name, 'TARGET', -1)}."
        if pool == BACKGROUND:
            cure = f"A GM can give more: {command('adjust', hero.name, pool, f'+{points - left}', '-m', 'REASON')}"
        raise Refusal(f"That takes {counted(points, pool + ' point')}, and {hero.name} has {left}.", cure)
    return replace(sheet, pools=sheet.pools | {pool: left - points})


class Spend(SpendForRanks, frozen=True, kw_only=True):
    group: Annotated[Name, Flag("The group of a new skill, or `background`.", "G")] = ""
    weapon_of: Annotated[Name, Flag("The weapon class that a new weapon belongs to.", "CLASS")] = ""

    def complete(self, world: World, character: Hero) -> Self:
        rules: Rules = world.rules
        sheet, spend = character.sheet, self
        if self.group and self.weapon_of:
            raise Refusal("A weapon takes its class's group.", "Leave out --group.")
        if self.group:
            spend = replace(self, group=names.match(self.group, {*rules.groups, *sheet.groups, BACKGROUND}, "group"))
        if self.weapon_of:
            spend = replace(self, weapon_of=names.match(self.weapon_of, rules.weapons.classes, "weapon class"))
        return spend.priced(rules, character, spelled(self.points, lambda typed: self.target(rules, sheet, typed)))

    def target(self, rules: Rules, sheet: Sheet, typed: str) -> str:
        if self.group or self.weapon_of:
            return names.same(typed, skills(rules, sheet)) or names.new_name(typed, "skill")
        return named(rules, sheet, typed, NEW_SKILL)

    def pay(self, rules: Rules, hero: Hero) -> tuple[Hero, dict[str, int]]:
        require_creating(hero)
        sheet, gains = hero.sheet, {}
        for name, points in self.points.items():
            if not points:
                raise Refusal(f"0 points on {name} would buy nothing.", "Give the points to pay.")
            if is_group(rules, sheet, name) and not (self.group or self.weapon_of):
                sheet = _raise_group(rules, hero, sheet, name, points)
            else:
                sheet, gains[name] = _specialise(rules, hero, sheet, name, self.skill(rules, sheet, name), points)
        return replace(hero, sheet=sheet), gains

    def skill(self, rules: Rules, sheet: Sheet, name: str) -> Skill:
        group = home(rules, sheet, self.weapon_of or name)
        wanted = name if self.group == BACKGROUND else self.group
        held = sheet.skills.get(name) or Skill(group or wanted, weapon_of=self.weapon_of)
        misfiled = (wanted and wanted != held.group) or (self.weapon_of not in ("", held.weapon_of))
        if misfiled or is_group(rules, sheet, name) or (self.weapon_of and name in rules.homes):
            raise Refusal(f"{name} is already on the lists.", "Leave out --group and --weapon-of.")
        if not held.group:
            raise Refusal(f"{name} has no group.", NEW_SKILL)
        return held

    def describe(self) -> str:
        paid = (
            f"{points} on {name}" + (f" for {gain:+}" if (gain := self.gains.get(name, points)) != points else "")
            for name, points in self.points.items()
        )
        return f"{self.name} spent {names.listed(paid)}"


def _lacks(rules: Rules, hero: Hero, group: str) -> Refusal:
    if group in rules.of_kind("optional"):
        cure = f"Buy it for {rules.creation.optional_group_cost} extra points: {command('buy', hero.name, group)}"
    else:
        cure = "Spend on one of its skills instead."
    return Refusal(f"{hero.name} does not have the {group} group.", cure)


def _raise_group(rules: Rules, hero: Hero, sheet: Sheet, name: str, points: int) -> Sheet:
    if name not in sheet.groups:
        raise _lacks(rules, hero, name)
    group = replace(sheet.groups[name], paid=sheet.groups[name].paid + points)
    if group.paid < 0:
        raise Refusal(f"Only {group.paid - points} extra points went into {name}.", "Take back no more than that.")
    if group.unspent < 0:
        raise Refusal(f"{name}'s skills use those points.", f"Take {-group.unspent} back from its skills first.")
    sheet = _drawn(hero, sheet, EXTRA, points)
    return replace(sheet, groups=sheet.groups | {name: group})


def _specialise(rules: Rules, hero: Hero, sheet: Sheet, name: str, skill: Skill, points: int) -> tuple[Sheet, int]:
    ranks = points
    if skill.group == name:
        sheet = _drawn(hero, sheet, BACKGROUND, points)
    elif (group := sheet.groups.get(skill.group)) and not sheet.foreign.get(skill.group):
        if points > group.unspent:
            raise Refusal(
                f"{name} takes {counted(points, 'point')} from {skill.group}, which has {group.unspent} unspent.",
                f"Put extra points into the group ({sheet.pools.get(EXTRA, 0)} left): "
                + command("spend", hero.name, skill.group, "N"),
            )
        group = replace(group, specialised=group.specialised + points)
        sheet = replace(sheet, groups=sheet.groups | {skill.group: group})
    elif skill.group in rules.of_kind("profession"):
        before, share = sheet.foreign.get(skill.group, 0), rules.creation.lost_share
        ranks -= (before + points) // share - before // share if share else 0
        if points > 0 and not ranks:
            raise Refusal(
                f"That point would buy nothing: one in every {share} paid into {skill.group} is lost.",
                f"Pay 2 for a rank: {command('spend', hero.name, name, 2)}",
            )
        if before + points < 0:
            raise Refusal(f"Only {before} points went into {skill.group}.", "Take back no more than that.")
        sheet = replace(_drawn(hero, sheet, EXTRA, points), foreign=sheet.foreign | {skill.group: before + points})
    else:
        raise _lacks(rules, hero, skill.group)
    if skill.bought + ranks < 0 or (ranks < 0 and skill.ranks + ranks < 0):
        raise Refusal(f"{name} has only {counted(skill.bought, 'bought rank')}.", "Take back no more than that.")
    return with_ranks(sheet, name, skill, ranks, ranks), ranks
