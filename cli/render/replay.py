"""A replayed or amended roll, laid out so that someone looking over the GM's shoulder can follow it."""

from collections.abc import Iterator

from cli.app.rulings import Amended
from cli.app.whatif import Reasons, Replayed
from cli.render.events import hand_spans, id_span, mark_spans, new_id, summary, when
from cli.render.reply import BLANK, Block, Grid, GridCell, Line, Span, heading, hint, line, prose
from cli.render.undo import event_rows, restored_lines
from ledger.events.attacks import ATTACK, DAMAGE, Attack
from ledger.events.checks import Check
from ledger.events.rolls import OWN_DICE, Roll
from ledger.facts import SHORT_ID, short_id


def replay_blocks(found: Replayed, is_what_if: bool, amend_command: str) -> Iterator[Block]:
    """`amend_command` is the command that would make the what-if real. It is empty if no command could."""
    event = found.event
    origin = f"  rolled by {event.author}, {when(event)}"
    if not found.recorded.entered and event.record.type != "call":
        origin += ", with generated dice"
    yield Line([id_span(event.id), origin, *mark_spans(event, "  ")], SHORT_ID + 2)
    rules = f"under the {found.rules_name} rules ({short_id(found.rules_id)})"
    yield hint(f"{rules}, which have since changed" if found.have_rules_changed else rules, indent=SHORT_ID + 2)
    yield from (BLANK, _side_by_side(found.recorded, found.replayed, is_what_if))
    for reasons in found.reasons:
        yield from (BLANK, heading(reasons.title), *_reason_lines(reasons))
    yield BLANK
    if len(event.versions) > 1:
        yield hint(f"Before it was amended: {event.versions[0].describe()}", indent=0)
    if found.rests_on_undone:
        yield prose(("This roll rests on something that has since been undone.", "warn"))
    yield from _conclusion(found, is_what_if, amend_command)


def amended_blocks(amended: Amended) -> Iterator[Block]:
    yield line(f"Amended {short_id(amended.roll_id)}", *new_id(amended.recorded))
    yield prose(("was ", "dim"), (amended.was.describe(), "struck"), indent=2)
    for spans in hand_spans(amended.now):
        yield prose(("now ", "dim"), *spans, indent=2)
    yield from restored_lines(amended.recorded)
    if amended.struck.ids:
        yield from (heading("Undone, because it rested on the old result"), *event_rows(amended.struck))
    if amended.untouched.ids:
        yield from (heading("Later changes, left as they are"), *event_rows(amended.untouched))


def _side_by_side(recorded: Roll, replayed: Roll, is_what_if: bool) -> Grid:
    rows: list[list[GridCell]] = []
    for hand in range(max(len(recorded.rolled), len(replayed.rolled))):
        old, new = _working(recorded, hand), _working(replayed, hand)
        if hand and (old or new):
            rows.append(["", "", "", ""])
        for label in old | new:
            flag: GridCell = ("◀ differs", "warn") if old.get(label) != new.get(label) else ""
            rows.append([(label, "id"), old.get(label, ""), new.get(label, ""), flag])
    return Grid(["", "On the record", "What if" if is_what_if else "Worked out again", ""], rows)


def _working(roll: Roll, hand: int) -> dict[str, GridCell]:
    """One hand as labelled rows."""
    if hand >= min(len(roll.rolled), roll.hands()):
        return {}
    if isinstance(roll, Attack):
        return _attack_working(roll, hand)
    outcome = roll.rolled[hand]
    rows: dict[str, GridCell] = {"Roll": roll.heading(hand), "Dice": ", ".join(map(str, outcome.dice)) or "none"}
    if isinstance(roll, Check):
        rows["Dice"] = roll.dice_text(hand)
        rows["Skill"] = str(roll.everyone()[hand].value)
        rows["Modifiers"] = ", ".join(f"{mod.amount:+} {mod.reason}".strip() for mod in roll.modifiers(hand)) or "none"
    rows["Total"] = str(outcome.total), "strong"
    if outcome.target is not None:
        rows["Against"] = str(outcome.target)
    if verdict := roll.verdict(hand):
        rows["Result"] = verdict, "good" if outcome.success else "bad"
    return rows


def _attack_working(attack: Attack, hand: int) -> dict[str, GridCell]:
    """The attack and the defence each have the rows of a check."""
    if hand == DAMAGE:
        blow = attack.landed()
        if blow is None:
            return {"Outcome": (attack.miss_text(), "bad")}
        lost: GridCell = attack.losses_text(), "strong"
        return {"Outcome": (blow.verb, "good"), "Damage": attack.damage_text(blow), "Lost": lost}
    if not attack.was_rolled(hand):
        return {"Defence": f"{attack.target.name}: {attack.defence_text()}"}
    check = attack.rolled_check()
    side, rows = check.everyone()[hand], _working(check, hand)
    del rows["Roll"]
    rows |= {"Skill": f"{side.skill} {side.value}", "Result": attack.rolled[hand].result or "none"}
    if hand == ATTACK:
        return {"Attack": f"{side.name} with {attack.weapon}", **rows}
    return {"Defence": f"{side.name} {attack.defence_verb()}", **rows}


def _reason_lines(reasons: Reasons) -> Iterator[Line]:
    if reasons.earlier:
        total = sum(source.change for source in reasons.earlier)
        yield line((f"  {'':{SHORT_ID}} {total:>+3}  from {len(reasons.earlier):,} earlier events", "dim"))
    for source, event in reasons.in_full:
        spans: list[Span] = ["  ", id_span(event.id), f" {source.change:>+3}  ", *summary(event)]
        if source.since_undone:
            spans.append(("  [since undone]", "bad"))
        yield Line(spans, SHORT_ID + 8)


def _conclusion(found: Replayed, is_what_if: bool, amend_command: str) -> Iterator[Line]:
    if not is_what_if:
        yield prose(("The record holds.", "good") if found.matches else ("The record does not match the rules.", "bad"))
    elif _results(found.recorded) == _results(found.replayed):
        yield prose("The result would have been the same.")
    elif amend_command:
        yield prose(("The result would have been different.", "warn"), " A GM can make it so:")
        yield line(f"  {amend_command}")
    else:
        yield prose(("The result would have been different.", "warn"))


def _results(roll: Roll) -> list[object]:
    """What came of a roll for those who made it, without the arithmetic."""
    if isinstance(roll, Attack):
        return [roll.hit, roll.target.who, roll.losses(roll.target.who)]
    own_hands = roll.rolled[: roll.dice_inputs().count(OWN_DICE)]
    return [(outcome.result or outcome.total, outcome.success, outcome.effects) for outcome in own_hands]
