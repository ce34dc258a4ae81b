"""Spending the Skill Pool, at 1, 2 or 3 points a rank."""

from typing import Annotated, Self

from msgspec.structs import replace

from ledger import limits, names
from ledger.events.changes import require_creating
from ledger.events.characters import spelled
from ledger.events.spending import SpendForRanks
from ledger.facts import World
from ledger.limits import Name
from ledger.refusal import Refusal, command, counted
from ledger.systems.fangs.pack import Rules
from ledger.systems.fangs.paper import other_skills
from ledger.systems.fangs.sheet import Hero, Skill, find, held, skills, starting, trained, variables
from ledger.systems.protocol import Flag

NEW_SKILL = "A new skill takes --like SKILL if it parallels a cultural one, or else a GM's --base SKILL."


class Spend(SpendForRanks, frozen=True, kw_only=True):
    like: Annotated[Name, Flag("A new skill parallel to this cultural one, 2 a rank.", "SKILL")] = ""
    base: Annotated[Name, Flag("A non-standard skill that starts here, 3 a rank (GM).", "SKILL|FORMULA")] = ""
    out_of_period: Annotated[bool, Flag("Another era's cultural skill, 1 a rank (GM).")] = False

    def needs_gm(self) -> str:
        return "approve --base or --out-of-period" if self.base or self.out_of_period else ""

    def complete(self, world: World, character: Hero) -> Self:
        rules: Rules = world.rules
        if bool(self.like) + bool(self.base) + self.out_of_period > 1:
            raise Refusal("A skill has one price.", "Give only one of --like, --base and --out-of-period.")
        return self.priced(rules, character, spelled(self.points, lambda typed: self.target(rules, character, typed)))

    def target(self, rules: Rules, hero: Hero, typed: str) -> str:
        mine = trained(rules, hero.sheet)
        if self.like or self.base:
            return names.same(typed, skills(rules, hero.sheet)) or names.new_name(typed, "skill")
        head, bracket, subject = typed.partition("(")
        if bracket and not names.same(typed, mine) and (lore := names.find(head, rules.lore, "skill")):
            return names.new_name(f"{lore} ({subject.removesuffix(')').strip()})", "skill")
        known = {**other_skills(rules), **rules.lore, **mine}
        if name := find(rules, typed, known):
            return name
        raise names.unknown(typed, known, "skill", NEW_SKILL)

    def pay(self, rules: Rules, hero: Hero) -> tuple[Hero, dict[str, int]]:
        require_creating(hero)
        gains = {}
        for name, points in self.points.items():
            sheet = hero.sheet
            known = held(rules, sheet, name)
            if known and known.cost == "known" and (self.like or self.base or self.out_of_period):
                raise Refusal(
                    f"{hero.name} already has {name}.", f"Raise it plainly: {command('spend', hero.name, name, points)}"
                )
            skill = known or self.new_skill(rules, hero, name)
            if points > max(0, sheet.pool):
                cure = "Spend less, or take points back with a negative number."
                raise Refusal(f"That takes {counted(points, 'point')}, and the Skill Pool has {sheet.pool}.", cure)
            paid = _bought(name, skill, getattr(rules.costs, skill.cost), points)
            gains[name] = len(paid) - len(skill.paid)
            after = sheet.skills | {name: replace(skill, paid=paid)}
            # A learned skill needs at least one rank, so taking the last back forgets it.
            if not paid and skill.cost != "known" and not skill.gained:
                del after[name]
            hero = replace(hero, sheet=replace(sheet, skills=after, pool=sheet.pool - points))
        return hero, gains

    def new_skill(self, rules: Rules, hero: Hero, name: str) -> Skill:
        sheet = hero.sheet
        scores = variables(rules, sheet)
        if name in skills(rules, sheet):
            raise Refusal(f"{name} is not a skill, so the Skill Pool cannot raise it.", "A GM can adjust it.")
        if self.base:
            model = names.same(self.base, scores) is None and find(rules, self.base, trained(rules, sheet))
            if model and (skill := held(rules, sheet, model)):
                return Skill(skill.start, model, "non_standard")
            return starting(self.base, scores, "non_standard")
        if self.like:
            # Another era's skill has its own price and its own permission, which --like does not lift.
            if name in other_skills(rules) and name not in _slots(rules, hero):
                self.of_another_era(rules, hero, name)
            return self.parallel(rules, hero)
        head = name.partition(" (")[0]
        if lore := rules.lore.get(head):
            if lore.subject == (name in (head, f"{head} ()")):
                example = f"{head} (Herbs)" if lore.subject else head
                raise Refusal(f"{head} takes {'a' if lore.subject else 'no'} subject.", f'Write it as "{example}".')
            return starting(lore.formula, scores, "parallel")
        return self.of_another_era(rules, hero, name)

    def parallel(self, rules: Rules, hero: Hero) -> Skill:
        models = {**_slots(rules, hero), **{name: name for name in trained(rules, hero.sheet)}}
        model = models[find(rules, self.like, models) or names.match(self.like, models, "skill")]
        skill = held(rules, hero.sheet, model)
        if skill is None or not (skill.slot or model == rules.movement.throw):
            raise Refusal(
                f"{model} is not a cultural skill, so nothing parallels it.", f"A GM can allow --base {model}."
            )
        return Skill(skill.start, model, "parallel", slot=skill.slot)

    def of_another_era(self, rules: Rules, hero: Hero, name: str) -> Skill:
        scores, mine = variables(rules, hero.sheet), rules.cultures.get(hero.sheet.culture)
        if mine and name in mine.skills:
            return starting(mine.skills[name], scores, "parallel", name)
        if mine and name in mine.educated and not self.out_of_period:
            return starting(mine.educated[name], scores, "non_standard")
        having = [one for one in rules.cultures.values() if name in one.skills or name in one.educated]
        if not having:
            raise Refusal(f"{hero.name} does not have {name}.", NEW_SKILL)
        first = min(having, key=lambda one: one.era)
        if not self.out_of_period and (mine is None or first.era > mine.era):
            cause = f"{name} belongs to a later era than {hero.name}'s."
            raise Refusal(cause, "A GM can allow it with --out-of-period.")
        cost = "out_of_period" if self.out_of_period else "earlier_era"
        return starting((first.skills | first.educated)[name], scores, cost, name)

    def describe(self) -> str:
        paid = (f"{points} on {name} for {self.gains.get(name, 0):+}" for name, points in self.points.items())
        return f"{self.name} spent {names.listed(paid)}"


def _slots(rules: Rules, hero: Hero) -> dict[str, str]:
    """The character's cultural slots, and the skill in each."""
    return {skill.slot: name for name, skill in hero.sheet.skills.items() if skill.slot and skill.cost == "known"}


def _bought(name: str, skill: Skill, price: int, points: int) -> tuple[int, ...]:
    """The price paid for each rank, after paying or taking back these points."""
    if points > 0 and not points % price:
        if len(skill.paid) + points // price > limits.RANKS:
            raise Refusal(f"A skill takes at most {limits.RANKS:,} bought ranks.", "Spend less.")
        return skill.paid + (price,) * (points // price)
    if points >= 0:
        lower = points - points % price
        choices = names.listed([str(one) for one in (lower, lower + price) if one], "or")
        raise Refusal(f"{name} costs {price} a rank, so {points} points do not buy whole ranks.", f"Pay {choices}.")
    for kept in range(len(skill.paid)):
        if sum(skill.paid[kept:]) == -points:
            return skill.paid[:kept]
    raise Refusal(
        f"{name} has {counted(len(skill.paid), 'bought rank')}, which cost {sum(skill.paid)} in all.",
        "Take back the price of whole ranks, and no more than was paid.",
    )
