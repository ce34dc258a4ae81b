"""The GM's screen: what a page for players may say of an event that involves NPCs.

It lets through only what it knows to be safe, so a new type of event that is about an NPC stays behind it.
"""

from msgspec import Struct
from msgspec.structs import replace

from cli.render.events import hand_spans, mark_spans, summary, verdict_style
from cli.render.reply import Span, separated
from ledger import names
from ledger.events.actions import Do
from ledger.events.attacks import ATTACK, DAMAGE, DEFENCE, Attack
from ledger.events.changes import CharacterChange
from ledger.events.checks import Check
from ledger.events.damage import Damage
from ledger.events.fights import EndFight, Entrance, StartFight
from ledger.events.free_dice import FreeDice
from ledger.events.giving import Give, Transfer
from ledger.events.health import losses_text
from ledger.events.rolls import Roll, faces_text, total_text
from ledger.events.rulings import Amend
from ledger.events.secrets import Hidden
from ledger.events.tracking import TrackDice, Tracks
from ledger.events.turns import NextTurn
from ledger.facts import Facts, short_id
from ledger.refusal import counted
from ledger.state import is_character_cell
from projections.replay.records import FAULT
from projections.replay.view import View
from projections.reports.event_view import EventView, event_with_id

# The types of event that say nothing of an NPC but its name.
_HARMLESS = ("fight-remove", "answer", "opening")
# The types that are about another event, and are shown only if that event is.
_FOLLOWING = ("undo", "redo", "dispute", "uphold")
# A longer chain of those, such as a redo of an undo of a redo, is not followed, and stays hidden.
_LONGEST_CHAIN = 5
# The types whose notes are meant for the table.
_RULINGS = ("dispute", "uphold", "amend")


class Shown(Struct, frozen=True):
    """An event as some audience sees it."""

    spans: list[Span]
    is_whole: bool  # whether nothing was left out, so that its workings may be shown too


class GmScreen:
    def __init__(self, view: View, is_up: bool = True, member: str = "") -> None:
        """A screen that is not up hides nothing. The `member` with this id also sees the NPCs assigned to them."""
        self.view, self.is_up, self.member = view, is_up, member

    def hides(self, who: str) -> bool:
        if not self.is_up or not who:
            return False
        character = self.view.find_character(who)
        return character is None or (character.npc and character.owner != self.member)

    def shown(self, event: EventView, depth: int = 0) -> Shown | None:
        """None for an event that the players are not to know of."""
        facts = event.facts
        if not self.is_up:
            return Shown(summary(event), is_whole=True)
        if facts is None or event.status is FAULT:
            return Shown([(f"An invalid '{event.record.type}' event", "struck"), *mark_spans(event, " ")], False)
        if isinstance(facts, Hidden) and facts.kind == "npc":
            return None
        # An undo is how a GM takes back a note that was meant to be hidden.
        if facts.type == "note" and event.undone:
            return None
        if facts.type in _FOLLOWING:
            _, about = next(iter(facts.links()))
            subject = self.shown(event_with_id(self.view, about), depth + 1) if depth < _LONGEST_CHAIN else None
            is_whole = subject is not None and subject.is_whole
            spans: list[Span] = [facts.describe()] if subject else []
        else:
            hidden = [self.hides(who) for who in self._involved(event, facts)]
            is_whole = not any(hidden)
            spans = [] if is_whole else self._public_part(facts, is_only_npcs=all(hidden))
        if is_whole:
            return Shown(summary(event), is_whole=True)
        if not spans:
            return None
        if not event.counts:
            spans = [(span if isinstance(span, str) else span[0], "struck") for span in spans]
        if event.note and (facts.type in _RULINGS or event.is_own_secret or self._is_by_player(event)):
            spans.append((f" ({event.note})", "dim"))
        return Shown([*spans, *mark_spans(event, " ")], is_whole=False)

    def _involved(self, event: EventView, facts: Facts) -> set[str]:
        if event.is_own_secret:
            # A whisper about an NPC is meant for those who can open it.
            if facts.type == "note":
                return set()
            mentioned, _ = facts.mentions(self.view, event.id)
            return set(mentioned)
        source = event.record if event.latest_source == event.id else self.view.event(event.latest_source)
        return {*source.metadata.who, *filter(is_character_cell, source.cells), *getattr(facts, "who", ())}

    def _is_by_player(self, event: EventView) -> bool:
        table = self.view.table
        author = table.members.get(event.record.by) or table.former.get(event.record.by)
        return author is not None and not author.rank

    def _public_part(self, facts: Facts, is_only_npcs: bool) -> list[Span]:
        if isinstance(facts, Roll):
            return self.roll_spans(facts)
        if isinstance(facts, Amend):
            amended = self.roll_spans(facts.roll.roll())
            return [f"Amended {short_id(facts.about)}: ", *amended] if amended else []
        if text := _fight_text(facts):
            return [text]
        if facts.type in _HARMLESS:
            return [facts.describe()]
        if facts.type == "call":
            return ["A roll that waits for its witness"]
        if is_only_npcs:
            return []
        if isinstance(facts, Give | Transfer):
            return [facts.describe()]
        if isinstance(facts, CharacterChange):
            return [replace(facts, who=self._players_in(facts.who)).describe()]
        return []

    def _players_in(self, who: dict[str, str]) -> dict[str, str]:
        return {id: name for id, name in who.items() if not self.hides(id)}

    def roll_spans(self, roll: Roll) -> list[Span]:
        if isinstance(roll, Attack):
            return self._attack_spans(roll)
        if isinstance(roll, Damage):
            return self._damage_spans(roll)
        if isinstance(roll, Check):
            return separated((self._check_spans(roll, index) for index in roll.order()), "; ")
        if isinstance(roll, FreeDice):
            dice = "; ".join(faces_text(outcome.dice) for outcome in roll.rolled)
            return [(names.listed(roll.who.values()), "strong"), f": {dice}"]
        players = self._players_in(roll.actors())
        if not players:
            return []
        if isinstance(roll, TrackDice):
            return [Tracks(who=players, changes=tuple(roll.as_rolled())).describe()]
        if isinstance(roll, Do):
            hands = zip(roll.who, hand_spans(roll), strict=True)
            return separated((spans for who, spans in hands if who in players), "; ")
        return [f"A change to {names.listed(players.values())}, along with others"]

    def _check_spans(self, check: Check, index: int) -> list[Span]:
        outcome, winner = check.rolled[index], check.winner(index)
        verdict = ", ".join(filter(None, (outcome.result, f"{winner} wins" if winner else "")))
        spans: list[Span] = [(check.heading(index), "strong"), f": {self._working(check, index)}"]
        return [*spans, " → ", (verdict, verdict_style(outcome.success))] if verdict else spans

    def _working(self, check: Check, index: int) -> str:
        """A player's arithmetic is shown without its target, unless the NPC's number may be part of it."""
        side, against = check.everyone()[index], check.against
        if against is None or not self.hides(against.who):
            return check.dice_text(index) if self.hides(side.who) else check.working(index)
        if self.hides(side.who) or check.may_hold_opponent_in_mods(side):
            return check.dice_text(index)
        untargeted = tuple(replace(outcome, target=None, margin=None) for outcome in check.rolled)
        return replace(check, rolled=untargeted).working(index)

    def _attack_spans(self, attack: Attack) -> list[Span]:
        check, target = attack.rolled_check(), attack.target
        spans: list[Span] = [(attack.heading(ATTACK), "strong"), f": {self._working(check, ATTACK)}"]
        if attack.was_rolled(DEFENCE):
            spans.append(f", {target.name} {attack.defence_verb()}: {check.dice_text(DEFENCE)}")
        blow, damage = attack.landed(), attack.rolled[DAMAGE]
        if blow is None:
            return [*spans, " → ", (attack.miss_text(), "bad")]
        verdict = f"{blow.verb} {faces_text(damage.dice)}" if damage.dice else blow.verb
        if not self.hides(attack.attacker.who):
            verdict = f"{blow.verb} for {total_text(blow.dice, damage)}"
        elif not self.hides(target.who):
            verdict += f", and {target.name} {'takes' if attack.fills else 'loses'} {attack.losses_text()}"
        return [*spans, " → ", (verdict, "good")]

    def _damage_spans(self, damage: Damage) -> list[Span]:
        verb, dice = "takes" if damage.fills else "loses", damage.rolled[0].dice
        clauses = [
            f"{name} is hit" if self.hides(who) else f"{name} {verb} {losses_text(damage.losses(who))}"
            for who, name in damage.who.items()
        ]
        return [("Damage", "strong"), f": {faces_text(dice)} → " if dice else ": ", "; ".join(clauses)]


def _fight_text(facts: Facts) -> str:
    if isinstance(facts, NextTurn) and facts.now:
        return f"Round {facts.now.round}: {facts.now.name}'s turn"
    if isinstance(facts, Entrance):
        start = "A fight began" if isinstance(facts, StartFight) else "Joined the fight"
        return f"{start}: {names.listed(facts.who.values())}"
    return f"The fight ended after {counted(facts.rounds, 'round')}" if isinstance(facts, EndFight) else ""
