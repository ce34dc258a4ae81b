"""Working an old roll out again, as it was or on other terms."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from cli.app.access import Reader
from cli.app.attacks import as_question
from cli.app.requests import Options, option_fields, require_in_bounds
from cli.app.rolls import GENERATED, NamedSkill, RealDice, with_versus
from ledger.dice.sources import TooFew
from ledger.events.attacks import Attack
from ledger.events.checks import Check
from ledger.events.free_dice import FreeDice
from ledger.events.rolls import AnyMod, DieFaces, Roll, Side
from ledger.events.rulings import Amend
from ledger.events.validation import UNCHECKED_FACTS_ERRORS, agree, as_refusal
from ledger.events.versions import rolls_in, version_history
from ledger.limits import whole_number
from ledger.refusal import Input, Refusal, action
from projections.cache import queries
from projections.replay.records import FAULT, Record
from projections.replay.view import View
from projections.reports import whatif
from projections.reports.event_view import EventView, event_view
from projections.reports.whatif import ByPurpose, Source

# Of the events behind one of a roll's numbers, this many of the latest are given in full.
LATEST_SOURCES = 8


class WhatIf(Struct, frozen=True):
    """Other terms for an old roll. A field that is left empty keeps what the roll had."""

    mods: tuple[AnyMod, ...] = ()
    clear_mods: bool = False
    versus: str | NamedSkill = ""
    skill: str | None = None
    without: tuple[str, ...] = ()  # REFs of changes that are supposed not to have happened
    who: str | None = None
    dice: RealDice = GENERATED  # faces for dice that the roll lacks, or to try in their place
    options: Options = {}
    # These are for an attack.
    target: str | None = None
    weapon: str | None = None
    defend: str | None = None


class Reasons(Struct, frozen=True):
    """The events behind one of a roll's numbers. The latest, and any since undone, come in full."""

    title: str
    earlier: list[Source]
    in_full: list[tuple[Source, EventView]]


class Replayed(Struct, frozen=True):
    event: EventView
    recorded: Roll
    replayed: Roll
    rules_name: str  # of the pack that it was rolled under
    rules_id: str
    have_rules_changed: bool
    reasons: list[Reasons]

    @property
    def matches(self) -> bool:
        return agree(self.recorded, self.replayed)

    @property
    def keeps_dice(self) -> bool:
        """Whether no face was changed, so that an amendment could make it so."""
        hands = range(min(len(self.recorded.rolled), len(self.replayed.rolled)))
        return all(self.replayed.keeps_faces_of(self.recorded, hand) for hand in hands)

    @property
    def rests_on_undone(self) -> list[str]:
        return [event.id for reasons in self.reasons for source, event in reasons.in_full if source.since_undone]


class Reworked(Struct, frozen=True):
    then: View  # what the roll's author could see, less the changes in `without`
    without: tuple[str, ...]
    recorded: Roll
    replayed: Roll


def replay(reader: Reader, ref: str, what_if: WhatIf) -> Replayed:
    """Work an old roll out again as things then stood."""
    view, record = reader.view, roll_named(reader, ref)
    reworked = rework(reader, record, what_if, must_keep_dice=False)
    then = reworked.then
    sources = whatif.sources(view, then, reworked.replayed)
    return Replayed(
        event_view(view, record),
        reworked.recorded,
        reworked.replayed,
        then.rules.name,
        then.table.rules,
        then.table.rules != view.table.rules,
        [_reasons(then, title, behind) for title, behind in sources.items()],
    )


def subject_of(view: View, record: Record) -> Record:
    """The event that this one disputes, amends or discloses, or else this one."""
    follows_another = record.type in ("dispute", "amend", "reveal", "opening")
    return (view.graph.subject(record) if follows_another else None) or record


def roll_named(reader: Reader, ref: str) -> Record:
    """`last` is the last roll, even if a `next` or the like has come since."""
    view = reader.view
    record = subject_of(view, reader.event(ref))
    if ref.strip().lower() != "last" or view.is_past or record.status is FAULT:
        return record
    facts = view.graph.facts(record)
    return record if isinstance(facts, Roll) or facts.is_roll() else last_roll(view)


def last_roll(view: View) -> Record:
    """The newest standing roll, even if its dice are hidden or yet to fall."""
    for record in queries.newest_in_effect(view):
        if view.graph.facts(record).is_roll():
            return view.event(record.id)
    raise Refusal("There is no roll yet.", ("Make one: ", action("roll", "NAME", "SKILL")))


def _reasons(then: View, title: str, sources: list[Source]) -> Reasons:
    older, latest = sources[:-LATEST_SOURCES], sources[-LATEST_SOURCES:]
    in_full = [*(source for source in older if source.since_undone), *latest]
    earlier = [source for source in older if not source.since_undone]
    return Reasons(title, earlier, [(source, event_view(then, source.record)) for source in in_full])


def rework(reader: Reader, record: Record, what_if: WhatIf, must_keep_dice: bool) -> Reworked:
    """A roll as it now stands, and as it comes out on other terms. It may be a fault, whose facts make no sense."""
    try:
        history = version_history(reader.view, record.id)
        rolls = rolls_in(history, record.id)
        last_source = history[-1].source
        without = last_source.without if isinstance(last_source, Amend) else ()
        without += tuple(reader.event(ref).id for ref in what_if.without)
        then = reader.view.before(record.id, without)
        request = _on_other_terms(reader, then, rolls[-1], what_if)
        # A recorded roll that cannot even be put into words is refused here, and not while it is being shown.
        rolls[-1].describe()
        for hand in rolls[-1].order():
            rolls[-1].facts_of_hand(hand)
        replayed = whatif.reroll(then, request, _all_faces(rolls), what_if.dice.by_input(), must_keep_dice)
    except TooFew as lack:
        if isinstance(request, Attack):
            raise as_question(request.decide(then), lack, what_if.dice) from None
        raise
    except UNCHECKED_FACTS_ERRORS as error:
        raise as_refusal(error) from None
    return Reworked(then, without, rolls[-1], replayed)


def _on_other_terms(reader: Reader, then: View, roll: Roll, what_if: WhatIf) -> Roll:
    if what_if.mods or what_if.clear_mods:
        roll = roll.modified(what_if.mods, what_if.clear_mods)
    if what_if.who:
        roll = roll.recast(reader.who(what_if.who, then))
    if isinstance(roll, Attack):
        return _attack_on_other_terms(reader, then, roll, what_if)
    if what_if.target or what_if.weapon or what_if.defend:
        raise Refusal("That roll was not an attack, so it has no target, weapon or defence.", "Leave those out.")
    if isinstance(roll, Check):
        if what_if.skill:
            roll = roll.with_skill(what_if.skill)
        if what_if.versus:
            roll = with_versus(reader, then, roll, what_if.versus)
    elif isinstance(roll, FreeDice) and what_if.versus and isinstance(what_if.versus, str) and not what_if.skill:
        roll = roll.with_target(whole_number(what_if.versus, "The target"))
    elif what_if.skill or what_if.versus:
        cure = ("Leave out ", Input("skill"), " and ", Input("vs"), ".")
        raise Refusal("That roll was not a check, so it has no skill or difficulty.", cure)
    roll = replace(roll, **option_fields(then.graph.system, roll.type, what_if.options))
    require_in_bounds(roll)
    return roll


def _attack_on_other_terms(reader: Reader, then: View, attack: Attack, what_if: WhatIf) -> Attack:
    """What went with the old attacker, weapon or target is worked out afresh for a new one."""
    if isinstance(what_if.versus, NamedSkill):
        cure = ("Use ", Input("target"), " for another target, and ", Input("defend"), " for another defence.")
        raise Refusal("An attack's opponent is its target.", cure)
    check = replace(attack.check, **option_fields(then.graph.system, attack.type, what_if.options))
    if what_if.who or what_if.weapon:
        is_still_held = attack.weapon in then.character(attack.attacker.who).items
        attack = replace(attack, weapon=what_if.weapon or (attack.weapon if is_still_held else ""), skill="")
    if what_if.target:
        attack = replace(attack, defend="")
        check = replace(check, against=Side(reader.character(what_if.target, then).id))
    if what_if.versus or what_if.defend:
        attack = replace(attack, defend=what_if.defend or "")
        check = replace(check, vs=what_if.versus)
    attack = replace(attack, check=check, skill=what_if.skill or attack.skill)
    require_in_bounds(attack)
    return attack


def _all_faces(versions: Sequence[Roll]) -> list[ByPurpose]:
    """For each hand, the most faces of each kind of die that any version had.

    An amendment may leave a die unused, and a later one that needs it again must get the same face.
    """
    hands: list[ByPurpose] = [{} for _ in range(max(len(roll.rolled) for roll in versions))]
    for roll in versions:
        for hand in range(len(roll.rolled)):
            for purpose, fallen in roll.faces_by_purpose(hand).items():
                hands[hand][purpose] = _with_further_dice(hands[hand].get(purpose, ()), fallen)
    return hands


def _with_further_dice(known: DieFaces, fallen: DieFaces) -> DieFaces:
    """The known faces, and then those of `fallen` that go beyond them for their kind of die."""
    unmatched, further = Counter(sides for sides, _ in known), []
    for sides, face in fallen:
        unmatched[sides] -= 1
        if unmatched[sides] < 0:
            further.append((sides, face))
    return (*known, *further)
