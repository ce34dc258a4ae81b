"""Spending an ARG character's creation points: on groups, their skills, other professions and background skills."""

from itertools import takewhile
from typing import Annotated, ClassVar, Self

from msgspec.structs import replace

from ledger import names
from ledger.events.changes import CharacterChange, require_creating
from ledger.events.given_values import with_resolved_keys
from ledger.events.spending import SpendForRanks, most_owed
from ledger.facts import World
from ledger.limits import Count, Name
from ledger.refusal import Input, Message, Refusal, action, counted, leave_out
from ledger.systems.arg.creation import starting_group
from ledger.systems.arg.pack import BACKGROUND, EXTRA, Rules
from ledger.systems.arg.sheet import (
    ArgCharacter,
    Sheet,
    Skill,
    attributes_of,
    existing_or_new_skill,
    group_of,
    is_group,
    match_skill,
    require_free_skill_name,
    with_ranks,
)
from ledger.systems.protocol import Flag

_NEW_SKILL_CURE = (
    *("A weapon goes under its class, with ", Input("weapon-of"), " CLASS. "),
    *("For any other skill that no list has, see: ", action("spend", Input("help"))),
)


class _Shortfall(Refusal):
    """A pool or a group, the `source`, has fewer points `left` than are needed."""

    def __init__(self, buyer: str, source: str, needed: int, left: int) -> None:
        cure: Message
        cause = f"That takes {counted(needed, source + ' point')}, and {buyer} has {left}."
        if source == BACKGROUND:
            more = action("adjust", buyer, source, f"+{needed - left}", Input("note"), "REASON")
            cure = ("A GM can give more: ", more)
        elif source == EXTRA:
            cure = ("Take some back with a negative number, as in ", action("spend", buyer, "TARGET", -1), ".")
        else:
            cause = f"That takes {counted(needed, 'point')} from {source}, which has {left} unspent."
            cure = ("Spend less, or put extra points into the group: ", action("spend", buyer, source, "N"))
        super().__init__(cause, cure)
        self.source, self.left = source, left


def match_group(rules: Rules, sheet: Sheet, typed: str) -> str:
    """The group that was typed for a new skill, which may be `background`."""
    return names.match(typed, {*rules.groups, *sheet.groups, BACKGROUND}, "group")


class Buy(CharacterChange, frozen=True, kw_only=True):
    """Gains an optional group. Its `price`, in extra points, adds nothing to the group."""

    type: ClassVar[str] = "buy"

    group: Name
    price: Count = 0

    def complete(self, world: World, character: ArgCharacter) -> Self:
        rules: Rules = world.rules
        group = names.match(self.group, rules.groups_of_kind("optional"), "optional group")
        return replace(self, group=group, price=rules.creation.optional_group_cost)

    def change(self, rules: Rules, character: ArgCharacter) -> ArgCharacter:
        require_creating(character)
        if self.group in character.sheet.groups:
            raise Refusal(f"{character.name} already has {self.group}.", ("See it: ", action("sheet", character.name)))
        sheet = _pay_from_pool(character.name, character.sheet, EXTRA, self.price)
        group = starting_group(rules, attributes_of(rules, sheet), self.group)
        return replace(character, sheet=replace(sheet, groups=sheet.groups | {self.group: group}))

    def describe(self) -> str:
        return f"{self.name} bought {self.group} for {counted(self.price, 'extra point')}"


class Spend(SpendForRanks, frozen=True, kw_only=True):
    """Pays points into groups and skills. Negative points are taken back."""

    group: Annotated[Name, Flag("The group of a new skill, or `background`.", "G")] = ""
    weapon_of: Annotated[Name, Flag("The weapon class that a new weapon belongs to.", "CLASS")] = ""

    def complete(self, world: World, character: ArgCharacter) -> Self:
        rules: Rules = world.rules
        sheet, spend = character.sheet, self
        if self.group and self.weapon_of:
            raise Refusal("A weapon takes its class's group.", leave_out("group"))
        if self.group:
            spend = replace(self, group=match_group(rules, sheet, self.group))
        if self.weapon_of:
            spend = replace(self, weapon_of=names.match(self.weapon_of, rules.weapons.classes, "weapon class"))
        points = with_resolved_keys(self.points, lambda typed: self._match_target(rules, sheet, typed))
        return spend.with_gains(rules, character, points)

    def _match_target(self, rules: Rules, sheet: Sheet, typed: str) -> str:
        if not (self.group or self.weapon_of):
            return match_skill(rules, sheet, typed, _NEW_SKILL_CURE)
        name = existing_or_new_skill(rules, sheet, typed)
        if self.is_request() and name not in sheet.skills:
            require_free_skill_name(rules, name)
        return name

    def pay(self, rules: Rules, character: ArgCharacter) -> tuple[ArgCharacter, dict[str, int]]:
        require_creating(character)
        sheet = character.sheet
        gains = {}
        for name, points in self.points.items():
            if not points:
                raise Refusal(f"0 points on {name} would buy nothing.", "Give the points to pay.")
            try:
                if self._is_group(rules, sheet, name):
                    sheet = _raise_group(rules, character.name, sheet, name, points)
                else:
                    skill = self._skill_to_raise(rules, sheet, name)
                    sheet, gains[name] = _raise_skill(rules, character.name, sheet, name, skill, points)
            except _Shortfall as shortfall:
                raise self._shortfall_in_all(rules, character, name, shortfall) from None
        return replace(character, sheet=sheet), gains

    def _is_group(self, rules: Rules, sheet: Sheet, name: str) -> bool:
        return is_group(rules, sheet, name) and not (self.group or self.weapon_of)

    def _shortfall_in_all(self, rules: Rules, character: ArgCharacter, name: str, shortfall: _Shortfall) -> _Shortfall:
        """The shortfall at one target, counting every payment of this event that has the same source."""
        sheet, payments = character.sheet, {}
        for target, points in self.points.items():
            for_group = self._is_group(rules, sheet, target)
            source = EXTRA if for_group else _source_for(sheet, target, self._skill_to_raise(rules, sheet, target))
            if source == shortfall.source:
                payments[target] = points
        earlier_targets = takewhile(lambda target: target != name, payments)
        paid_already = sum(payments[target] for target in earlier_targets)
        return _Shortfall(character.name, shortfall.source, most_owed(payments.values()), shortfall.left + paid_already)

    def _skill_to_raise(self, rules: Rules, sheet: Sheet, name: str) -> Skill:
        """The skill from the sheet, or a new one. `group` and `weapon_of` may not move a skill that has a place."""
        current_group = group_of(rules, sheet, self.weapon_of or name)
        asked_group = name if self.group == BACKGROUND else self.group
        skill = sheet.skills.get(name) or Skill(current_group or asked_group, weapon_of=self.weapon_of)
        changes_group = asked_group and asked_group != skill.group
        changes_class = self.weapon_of and (self.weapon_of != skill.weapon_of or name in rules.listed_skills)
        if changes_group or changes_class or is_group(rules, sheet, name):
            cure = ("Leave out ", Input("group"), " and ", Input("weapon-of"), ".")
            raise Refusal(f"{name} is already on the lists.", cure)
        if not skill.group:
            raise Refusal(f"{name} has no group.", _NEW_SKILL_CURE)
        return skill

    def describe(self) -> str:
        payments = []
        for name, points in self.points.items():
            gain = self.gains.get(name, points)
            payments.append(f"{points} on {name}" if gain == points else f"{points} on {name} for {gain:+}")
        return f"{self.name} spent {names.listed(payments)}"


def _raise_group(rules: Rules, buyer: str, sheet: Sheet, name: str, points: int) -> Sheet:
    """The sheet with extra points paid into a group. `buyer` is the character's name, for refusals."""
    if name not in sheet.groups:
        raise _missing_group(rules, buyer, name)
    paid_before = sheet.groups[name].paid
    group = replace(sheet.groups[name], paid=paid_before + points)
    if group.paid < 0:
        raise Refusal(f"Only {paid_before} extra points went into {name}.", "Take back no more than that.")
    if group.unspent < 0:
        raise Refusal(f"{name}'s skills use those points.", f"Take {-group.unspent} back from its skills first.")
    sheet = _pay_from_pool(buyer, sheet, EXTRA, points)
    return replace(sheet, groups=sheet.groups | {name: group})


def _source_for(sheet: Sheet, name: str, skill: Skill) -> str:
    """The pool or the group whose points pay for a skill."""
    if skill.group == name:
        return BACKGROUND
    return skill.group if skill.group in sheet.groups and not sheet.foreign.get(skill.group) else EXTRA


def _raise_skill(rules: Rules, buyer: str, sheet: Sheet, name: str, skill: Skill, points: int) -> tuple[Sheet, int]:
    """The sheet with points paid into a skill, and the ranks that they bought."""
    ranks, source = points, _source_for(sheet, name, skill)
    if skill.group == name:
        sheet = _pay_from_pool(buyer, sheet, BACKGROUND, points)
    elif source == skill.group:
        sheet = _pay_from_group(buyer, sheet, source, points)
    elif skill.group in rules.groups_of_kind("profession"):
        sheet, ranks = _pay_into_other_profession(rules, buyer, sheet, name, skill.group, points)
    else:
        raise _missing_group(rules, buyer, skill.group)
    if skill.bought + ranks < 0 or (ranks < 0 and skill.ranks + ranks < 0):
        raise Refusal(f"{name} has only {counted(skill.bought, 'bought rank')}.", "Take back no more than that.")
    return with_ranks(sheet, name, skill, ranks, bought=ranks), ranks


def _pay_from_pool(buyer: str, sheet: Sheet, pool: str, points: int) -> Sheet:
    left = sheet.pools.get(pool, 0)
    if points > left:
        raise _Shortfall(buyer, pool, points, left)
    return replace(sheet, pools=sheet.pools | {pool: left - points})


def _pay_from_group(buyer: str, sheet: Sheet, group_name: str, points: int) -> Sheet:
    group = sheet.groups[group_name]
    if points > group.unspent:
        raise _Shortfall(buyer, group_name, points, group.unspent)
    group = replace(group, specialised=group.specialised + points)
    return replace(sheet, groups=sheet.groups | {group_name: group})


def _pay_into_other_profession(
    rules: Rules, buyer: str, sheet: Sheet, skill_name: str, profession: str, points: int
) -> tuple[Sheet, int]:
    """The sheet, and the ranks bought. The points that are lost are counted over the whole profession."""
    paid_before = sheet.foreign.get(profession, 0)
    paid = paid_before + points
    share = rules.creation.lost_share
    lost = paid // share - paid_before // share if share else 0
    if points > 0 and lost == points:
        raise Refusal(
            f"That point would buy nothing: one in every {share} paid into {profession} is lost.",
            ("Pay 2 for a rank: ", action("spend", buyer, skill_name, 2)),
        )
    if paid < 0:
        raise Refusal(f"Only {paid_before} points went into {profession}.", "Take back no more than that.")
    sheet = _pay_from_pool(buyer, sheet, EXTRA, points)
    return replace(sheet, foreign=sheet.foreign | {profession: paid}), points - lost


def _missing_group(rules: Rules, buyer: str, group: str) -> Refusal:
    cause = f"{buyer} does not have the {group} group."
    if group not in rules.groups_of_kind("optional"):
        return Refusal(cause, "Spend on one of its skills instead.")
    price = rules.creation.optional_group_cost
    return Refusal(cause, (f"Buy it for {price} extra points: ", action("buy", buyer, group)))
