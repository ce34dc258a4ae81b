"""Ending a turn.

Two clones may each end the same turn while apart. So `NextTurn` is idempotent: the second one changes nothing, and
is not a conflict.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from ledger import names
from ledger.events.changes import character_in_cell, require_owner
from ledger.events.conditions import without_condition
from ledger.events.health import health, losses_text, wounded
from ledger.events.turn_order import character_if_any, characters_in, present_turn, require_fight, still_fighting
from ledger.facts import Facts, LoggedEvent, World, shared_event
from ledger.limits import Count, Name
from ledger.packs.schema import Pack
from ledger.refusal import Refusal, action
from ledger.rights import require_member
from ledger.state import FIGHT, Character, Fight, Moment, Turn

# Conditions that run out: by the id of their character, each one's name with the turn that it was to last until.
type Endings = dict[str, dict[Name, Turn]]


def endings_text(who: Mapping[str, str], endings: Endings) -> Iterator[str]:
    bearers: dict[str, list[str]] = {}
    for id, conditions in endings.items():
        bearers.setdefault(names.listed(conditions), []).append(who[id])
    for ended, named in bearers.items():
        yield f"{ended} ended for {names.listed(named)}"


def _bleeding(rules: Pack, character: Character[Any], fight: str, round: int) -> dict[str, int]:
    """What a character loses at the end of a round, unless its end has already been applied to them."""
    rule = rules.fight.bleeding if rules.fight else None
    if rule is None or _has_had_end_of(character, fight, round) or health(rules, character) != rule.state:
        return {}
    is_stopped = names.same(rule.stopped_by, (condition.text for condition in character.conditions))
    return {} if is_stopped else {rule.counter: rule.amount}


def _has_had_end_of(character: Character[Any], fight: str, round: int) -> bool:
    last = character.round_ended
    return last is not None and last.fight == fight and last.count >= round


@shared_event
class NextTurn(Facts, frozen=True, kw_only=True):
    """Ends the present turn, and starts that of the next fighter who can act. Every field is derived."""

    type: ClassVar[str] = "next"

    # How many turns of the fight had ended before this one.
    step: Count = 0
    # The turn that ends, those of the downed that are skipped, and the one that starts.
    was: Turn | None = None
    skipped: tuple[Turn, ...] = ()
    now: Turn | None = None
    # The names of the characters that it may change, by id.
    who: dict[str, Name] = {}
    ends: Endings = {}
    # If a round ends under rules that have bleeding, what each fighter loses by it, which is mostly nothing.
    bleeds: dict[str, dict[Name, Count]] = {}

    def format_needed(self) -> int:
        return 2

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        author = require_member(world.table, by)
        if author.rank:
            return author.grants[-1:]
        character = world.character((self.was or present_turn(world, require_fight(world.fight))).who)
        if character.owner != author.id:
            cause = f"Only a GM, or {character.name}'s player, may end {character.name}'s turn."
            raise Refusal(cause, ("If the table has moved on: ", action("sync")))
        return require_owner(world, by, (character.id,))

    def decide(self, world: World) -> Self:
        fight = require_fight(world.fight)
        was = present_turn(world, fight)
        *skipped, now = _turns_until_one_can_act(world, fight, was)
        timed = (character for character in characters_in(world, fight) if character.timers)
        ends = {one.id: ended for one in timed if (ended := _run_out(fight, one, now))}
        bleeds = {}
        if now.round > was.round and world.rules.fight and world.rules.fight.bleeding:
            fighting = filter(None, (still_fighting(world, fighter) for fighter in fight.order))
            bleeds = {one.id: _bleeding(world.rules, one, fight.id, was.round) for one in fighting}
        touched = (was.who, *(turn.who for turn in skipped), *ends, *bleeds)
        who = {one.id: one.name for id in touched if (one := character_if_any(world, id))}
        return replace(
            self, step=fight.step, was=was, skipped=tuple(skipped), now=now, who=who, ends=ends, bleeds=bleeds
        )

    def cells(self, id: str) -> tuple[str, ...]:
        return (FIGHT, *self.who)

    def evolve(self, cell: str, value: Any, rules: Pack, event: LoggedEvent) -> Fight | Character[Any]:
        assert self.was and self.now
        if cell == FIGHT:
            return self._moved_on(require_fight(value, self.now.fight), self.now)
        return self._changed(rules, character_in_cell(cell, value), self.was, self.now)

    def _moved_on(self, fight: Fight, now: Turn) -> Fight:
        """The fight with its turn moved to `now`, unless another clone has moved it that far already.

        Ending a turn that `present_turn` gave back to a skipped fighter always moves it, even to an earlier place.
        """
        if fight.step < self.step:
            raise Refusal("The turn before that one has not ended.")
        if fight.place_of(now.who) is None:
            raise Refusal(f"{now.name} is not in the fight.")
        was_given_back = fight.step == self.step and self.was in fight.skipped
        if was_given_back or fight.position(now) > fight.position(fight.turn):
            fight = replace(fight, turn=now, skipped=self.skipped)
        return replace(fight, step=max(fight.step, self.step + 1))

    def _changed(self, rules: Pack, character: Character[Any], was: Turn, now: Turn) -> Character[Any]:
        """A character after any bleeding, and without the conditions that ran out.

        Their health is read afresh, because a ruling on an earlier blow may have changed it.
        """
        ending = self.ends.get(character.id, {})
        own_turn = next((turn for turn in self.skipped if turn.who == character.id), None)
        if own_turn and not health(rules, character):
            character = replace(character, skipped_wrongly=Moment(was.fight, self.step + 1))
            # They get their turn back, so a condition that lasts until a later turn has not run out yet.
            skipped_later = self.skipped[self.skipped.index(own_turn) + 1 :]
            to_come = [(turn.round, turn.who) for turn in (*skipped_later, now)]
            ending = {text: until for text, until in ending.items() if (until.round, until.who) not in to_come}
        if character.id in self.bleeds and not _has_had_end_of(character, was.fight, was.round):
            character = wounded(rules, character, _bleeding(rules, character, was.fight, was.round))
            character = replace(character, round_ended=Moment(was.fight, was.round))
        for text, until in ending.items():
            # A condition that has meanwhile been set anew is left alone.
            if character.timers.get(text) == until:
                character = without_condition(character, text)
        return character

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        acting = (self.now.who,) if self.now else ()
        bleeding = (who for who, losses in self.bleeds.items() if losses)
        return dict.fromkeys((*acting, *self.ends, *bleeding)), ()

    def describe(self) -> str:
        sentences = [f"Round {self.now.round}: {self.now.name}'s turn" if self.now else "The next turn"]
        if self.skipped:
            sentences.append(f"Down, and skipped: {names.listed(turn.name for turn in self.skipped)}")
        sentences += (f"{self.who[who]} bled {losses_text(lost)}" for who, lost in self.bleeds.items() if lost)
        return ". ".join((*sentences, *endings_text(self.who, self.ends)))


def _turns_until_one_can_act(world: World, fight: Fight, was: Turn) -> list[Turn]:
    """The turns after this one, as far as the first of someone who is not down."""
    start, turns = (fight.place_of(was.who) or 0) + 1, []
    for position in range(start, start + len(fight.order)):
        rounds_later, place = divmod(position, len(fight.order))
        if character := still_fighting(world, fight.order[place]):
            turns.append(Turn(fight.id, was.round + rounds_later, character.id, character.name))
            if not health(world.rules, character):
                return turns
    raise Refusal("Nobody in the fight can act.", ("End it: ", action("fight end")))


def _run_out(fight: Fight, character: Character[Any], now: Turn) -> dict[str, Turn]:
    """A character's conditions whose last turn has come, or has been passed over."""
    return {text: until for text, until in character.timers.items() if fight.position(until) <= fight.position(now)}
