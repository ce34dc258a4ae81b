"""Game sessions: the list of them, and what happened in one."""

from collections import Counter
from datetime import date
from typing import Any

from msgspec import Struct

from ledger.events.checks import Check
from ledger.systems.protocol import SkillUse
from projections import audit
from projections.cache import cache_of
from projections.story import Story
from projections.view import View

NOTABLE = ("new", "train", "improve", "background", "retire", "rename", "rules", "note", "dispute", "amend", "uphold")


class Session(Struct, frozen=True):
    number: int
    title: str
    date: date
    id: str
    open: bool


class Recap(Struct):
    """`used` and `awarded` are by character and then by skill. The extremes are by margin."""

    number: int
    events: int = 0
    rolls: int = 0
    names: dict[str, str] = {}
    used: dict[str, dict[str, Counter[tuple[str, bool]]]] = {}
    awarded: dict[str, Counter[str]] = {}
    best: tuple[int, Story] | None = None
    worst: tuple[int, Story] | None = None
    notable: list[Story] = []

    def usage(self, who: str) -> list[SkillUse]:
        found = []
        for skill, tries in self.used.get(who, {}).items():
            results: Counter[str] = Counter()
            for (result, _), count in tries.items():
                results[result] += count
            successes = sum(count for (_, success), count in tries.items() if success)
            found.append(
                SkillUse(skill, tries.total(), successes, dict(results), self.awarded.get(who, Counter())[skill])
            )
        return sorted(found, key=lambda usage: (-usage.rolls, usage.skill))

    def add(self, told: Story) -> None:
        self.events += 1
        facts: Any = told.facts
        if not told.counts:
            return
        if facts.type in NOTABLE:
            self.notable.append(told)
        if (earned := facts.experience()) and earned[2] in (None, self.number):
            self.names |= facts.who
            for who in facts.who:
                self.awarded.setdefault(who, Counter())[earned[0]] += earned[1]
        self.rolls += told.roll is not None
        if isinstance(facts, Check) and facts.type not in NOTABLE:
            for side, outcome in zip(facts.everyone(), facts.rolled, strict=False):
                self.names[side.who] = side.name
                tries = self.used.setdefault(side.who, {}).setdefault(side.skill, Counter())
                tries[outcome.result, bool(outcome.success)] += 1
                if (margin := outcome.margin) is not None and len(facts.sides) == 1 and side is not facts.against:
                    if outcome.success and (self.best is None or margin > self.best[0]):
                        self.best = margin, told
                    if not outcome.success and (self.worst is None or margin < self.worst[0]):
                        self.worst = margin, told


def sessions(view: View) -> list[Session]:
    starts: Any = cache_of(view).typed(view, "session-start")
    now = view.table.session if view.table.playing else None
    return [
        Session(one.facts.number, one.facts.title, date.fromordinal(one.day), one.id, one.facts.number == now)
        for one in starts
    ]


def recap(view: View, number: int) -> Recap:
    found = Recap(number)
    for told in audit.of_session(view, number):
        found.add(told)
    return found
