"""Awards of experience points (EP), and the awards that a session's rolls suggest."""

from collections.abc import Iterable, Iterator
from typing import Annotated, ClassVar, Self

from msgspec.structs import replace

from ledger.events.changes import CharacterChange, character_in_cell, require_finished
from ledger.events.given_values import require_once, with_resolved_keys
from ledger.facts import LoggedEvent, World
from ledger.limits import Count, Name, Number
from ledger.names import listed
from ledger.refusal import Action, Input, Refusal, action, leave_out
from ledger.state import TALLY
from ledger.systems.arg.pack import Rules
from ledger.systems.arg.sheet import ArgCharacter, group_of, match_skill
from ledger.systems.protocol import Flag, SkillUse

# The EP that each skill of one character has had in one session. It has a cell of its own, "tally:ID:SESSION".
type Tally = dict[str, int]

# How many rolls of a skill in one session suggest frequency 1, 2 and 3.
_ROLLS_FOR_FREQUENCY = (1, 4, 8)
# The factors that a GM rates, as a cure lists them.
_RATINGS = (Input("frequency"), ", ", Input("relevance"), " and ", Input("roleplay"))


class Award(CharacterChange, frozen=True, kw_only=True):
    """EP on one skill, given as an `amount` or as factors that add up to it, and perhaps on `more` skills."""

    type: ClassVar[str] = "award"
    several: ClassVar[bool] = True

    skill: Name = ""
    amount: Number | None = None
    more: dict[Name, Number] = {}
    session: Annotated[Count | None, Flag("The earlier session that a late award is for.", "N")] = None
    frequency: Annotated[Count | None, Flag("How often the skill was used, 0 to 3.", "N")] = None
    relevance: Annotated[Count | None, Flag("How much it mattered, 0 to 3.", "N")] = None
    roleplay: Annotated[Count | None, Flag("How well it was played, 0 to 3.", "N")] = None
    highlight: Annotated[bool, Flag("It was the highlight of the game.")] = False

    def format_needed(self) -> int:
        return 2 if self.more else 1

    def ep_by_skill(self) -> dict[str, int]:
        return {self.skill: self.amount or 0, **self.more}

    def needs_gm(self) -> str:
        return "award experience"

    def complete(self, world: World, character: ArgCharacter) -> Self:
        rules: Rules = world.rules
        if not self.skill:
            raise Refusal("An award goes on a skill.", ("Name it: ", action("award", character.name, "SKILL", "EP")))
        skill = match_skill(rules, character.sheet, self.skill)
        amount = self._total_ep(rules)
        more = with_resolved_keys(self.more, lambda typed: match_skill(rules, character.sheet, typed))
        require_once(skill, more)
        largest = rules.advancement.largest_award
        for ep in (amount, *more.values()):
            if not 1 <= ep <= largest:
                raise Refusal(f"An award is 1 to {largest} EP, not {ep}.", "Give a number in that range.")
        latest = world.table.session
        session = latest if self.session is None else self.session
        if session > latest:
            raise Refusal(f"Session {session} has not happened; the last is {latest}.", leave_out("session"))
        return replace(self, skill=skill, amount=amount, more=more, session=session)

    def _total_ep(self, rules: Rules) -> int:
        if self.frequency is None and self.relevance is None and self.roleplay is None and not self.highlight:
            if self.amount is None:
                raise Refusal("The award has no size.", ("Give the EP, or ", *_RATINGS, "."))
            return self.amount
        if self.more:
            raise Refusal("Factors judge the use of one skill.", "Award each skill by itself, or give only the EP.")
        factors = [self.frequency or 0, self.relevance or 0, self.roleplay or 0]
        largest = rules.advancement.largest_factor
        if max(factors) > largest:
            raise Refusal(f"Each factor is 0 to {largest}, not {max(factors)}.", "Give a number in that range.")
        total = sum(factors)
        if self.highlight:
            total += rules.advancement.highlight
        if self.amount not in (None, total):
            if not any(factors) and self.highlight:
                cause = (Input("highlight"), f" is a factor, and by itself makes {total} EP, not {self.amount}.")
                raise Refusal(cause, ("Give the EP alone, or put ", *_RATINGS, " in place of the number."))
            raise Refusal(f"The factors add up to {total}, not {self.amount}.", "Give the EP or the factors alone.")
        return total

    def cells(self, id: str) -> tuple[str, ...]:
        return (*self.who, *map(self._tally_cell, self.who))

    def parts(self, id: str) -> list[tuple[str, ...]]:
        return [(who, self._tally_cell(who)) for who in self.who]

    def _tally_cell(self, who: str) -> str:
        return f"{TALLY}{who}:{self.session}"

    def evolve(
        self, cell: str, value: ArgCharacter | Tally | None, rules: Rules, event: LoggedEvent
    ) -> ArgCharacter | Tally:
        """A character's cell gains the EP. A tally's cell counts them, and refuses any over the session's cap."""
        if isinstance(value, dict):
            tally = value
        elif cell in self.who:
            return self.change(rules, value or character_in_cell(cell, value))
        else:
            tally = {}
        for skill, ep in self.ep_by_skill().items():
            awarded = tally.get(skill, 0)
            if awarded + ep > rules.advancement.session_cap:
                raise self._over_cap(cell, skill, awarded, rules.advancement.session_cap)
            tally = tally | {skill: awarded + ep}
        return tally

    def _over_cap(self, tally_cell: str, skill: str, awarded: int, cap: int) -> Refusal:
        who, _, _ = tally_cell.removeprefix(TALLY).partition(":")
        when = f"session {self.session}" if self.session else "the time before any session"
        cause = f"{self.who[who]}'s {skill} already has {awarded} EP for {when}, and the cap is {cap}."
        if awarded < cap:
            return Refusal(cause, f"Award at most {cap - awarded}.")
        return Refusal(cause, ("For more, start the next: ", action("session start")))

    def change(self, rules: Rules, character: ArgCharacter) -> ArgCharacter:
        require_finished(character)
        earned = character.earned
        for skill, ep in self.ep_by_skill().items():
            group = group_of(rules, character.sheet, skill)
            if group is None:
                raise Refusal(
                    f"{skill} is not a skill of {character.name}'s.", "EP go on single skills, not on groups."
                )
            by_skill = earned.get(group, {})
            earned = earned | {group: by_skill | {skill: by_skill.get(skill, 0) + ep}}
        return replace(character, earned=earned)

    def skills_named(self) -> Iterable[str]:
        return (self.skill, *self.more)

    def experience(self) -> list[tuple[str, int, int | None]]:
        return [(skill, ep, self.session) for skill, ep in self.ep_by_skill().items()]

    def describe(self) -> str:
        factors = {"frequency": self.frequency, "relevance": self.relevance, "role-play": self.roleplay}
        reasons = [f"{name} {value}" for name, value in factors.items() if value]
        if self.highlight:
            reasons.append("highlight")
        awards = listed(f"{ep} EP in {skill}" for skill, ep in self.ep_by_skill().items())
        return f"{self.name}: {awards}" + (f" ({', '.join(reasons)})" if reasons else "")


def suggest(rules: Rules, character: ArgCharacter, used: list[SkillUse]) -> Iterator[tuple[SkillUse, Action | None]]:
    """Frequency comes from the count of rolls, and any success earns relevance 1. The GM judges the rest."""
    largest = rules.advancement.largest_factor
    for use in used:
        if use.awarded or not character.finished or group_of(rules, character.sheet, use.skill) is None:
            yield use, None
            continue
        frequency = min(sum(use.rolls >= least for least in _ROLLS_FOR_FREQUENCY), largest)
        relevance = min(use.successes, 1, largest)
        factors = (Input("frequency"), frequency, Input("relevance"), relevance, Input("roleplay"), 0)
        yield use, action("award", character.name, use.skill, *factors)
