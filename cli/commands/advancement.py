"""Experience and training."""

from collections.abc import Iterator
from typing import Annotated

from msgspec.structs import asdict

from cli.call import Call
from cli.commands.rolling import record, thrown
from cli.declare import argument, command, option
from cli.render.wording import worded
from cli.reply import BLANK, Block, Line, Reply, Verbatim, heading, plain, prose
from cli.typed import One, RealDice, last_number
from ledger import limits, names
from ledger.events.changes import require_person
from ledger.events.rolls import Side
from ledger.refusal import Refusal, Unanswered, counted
from ledger.refusal import command as typed
from ledger.systems.protocol import system_of
from projections import cast

Skill = Annotated[list[str], argument("The skill.", "SKILL")]


@command(
    "award",
    "reads or writes",
    "award Ragnar Swimming 6",
    "award Ragnar Swimming --frequency 2 --relevance 3 --roleplay 1",
    "award party 100",
    "award --suggest --script",
    events=["award"],
)
def award(
    call: Call,
    words: Annotated[list[str] | None, argument("Who, the skill in ARG, and how much.", "NAME [SKILL] [EP]")] = None,
    suggest: Annotated[bool, option("Show who used what this session. Writes nothing.", "--suggest")] = False,
    script: Annotated[bool, option("With --suggest: as lines to edit and run.", "--script")] = False,
) -> Reply:
    """Award experience, or see what the session suggests."""
    if suggest or script:
        return _suggestions(call, words[0] if words else None, script)
    if call.at is not None:
        raise Refusal("--at goes with --suggest. An award is always made now.", "For a late one, use --session N.")
    if not words:
        raise Unanswered("That does not say who.", "For example: rollbook award Ragnar Swimming 6", "Character")
    name, *rest = words
    amount = last_number(rest, "The award")
    return call.write(call.request("award", who=call.who(name), skill=" ".join(rest), amount=amount))


def _suggestions(call: Call, name: str | None, script: bool) -> Reply:
    from projections.sessions import recap

    view = call.view
    number = limits.whole_number(call.options.get("--session", str(view.table.session)), "--session")
    told, late = recap(view, number), f" --session {number}" * (number != view.table.session)
    party = [view.character(who) for who in call.who(name)] if name else cast.in_play(view, npcs=False)
    rows = [
        (one.name, usage, worded((proposal,)) + late if proposal else "")
        for one in party
        if one.sheet is not None
        for usage, proposal in system_of(view.rules).suggest(view.rules, one, told.usage(one.id))
    ]

    def blocks() -> Iterator[Block]:
        yield heading(f"Session {number}" if number else "Before any session")
        width = max((len(f"{name} {usage.skill}") for name, usage, _ in rows), default=0)
        for name, usage, proposal in rows:
            results = ", ".join(f"{count} {result}" for result, count in usage.results.items() if result)
            used = f"{counted(usage.rolls, 'roll')}: {results}".rstrip(": ") + f"; has had {usage.awarded}" * bool(
                usage.awarded
            )
            yield Line(["  ", (f"{name} {usage.skill}".ljust(width), "strong"), "  ", used], width + 4)
            if proposal:
                yield prose((proposal, "dim"), indent=4)
        if not rows:
            yield prose("No player character has rolled a check.", indent=2)

    def lines() -> Iterator[str]:
        yield "# Edit these lines, then: rollbook run FILE\n"
        for name, usage, proposal in rows:
            about = plain(f"# {name} {usage.skill}: {usage.successes} of {usage.rolls} made")
            yield f"{proposal.removeprefix('rollbook ')}  {about}\n" if proposal else f"{about}\n"

    data = [{"character": name, **asdict(usage), "command": proposal or None} for name, usage, proposal in rows]
    return Reply({"session": number, "suggestions": data}, [Verbatim(lines())] if script else blocks())


@command(
    "train",
    "writes",
    "train Ragnar Swimming --teacher Hakon",
    "train Gru Mace --teacher Olga --teacher-skill 17",
    events=["train"],
)
def train(
    call: Call, name: One, target: Annotated[list[str], argument("The skill, group or value.", "TARGET")]
) -> Reply:
    """Turn experience into a rank, with a teacher."""
    fields = {"who": call.who(name), "target": " ".join(target)}
    teacher = call.options.get("--teacher")
    if teacher and "tutor" in call.event_class("train").__struct_fields__:
        tutor = cast.lookup(call.view, teacher, by_prefix="--teacher-skill" not in call.options)
        if tutor and not tutor.retired:
            fields["tutor"], call.options["--teacher"] = tutor.id, tutor.name
    return call.write(call.request("train", **fields))


@command("mark", "writes", "mark Gru Climb")
def mark(call: Call, name: One, skill: Skill) -> Reply:
    """FANGS: grant a Skill Mark."""
    return call.write(call.request("mark", who=call.who(name), skill=" ".join(skill)))


@command("improve", "writes", "improve Gru Climb", "improve Gru Climb --dice 11")
def improve(call: Call, name: One, skill: Skill, dice: RealDice = None) -> Reply:
    """FANGS: roll an experience check."""
    request = call.request("improve", sides=(Side(cast.one(call.view, name).id, skill=" ".join(skill)),))
    return record(call, thrown(call, request, dice))


@command("progress", "reads", "progress", "progress Ragnar")
def progress(
    call: Call, name: Annotated[str | None, argument("The character. By default, the party.", "[NAME]")] = None
) -> Reply:
    """Show what is earned, what can be trained now, and how far off the rest is."""
    view = call.view
    party = [view.character(who) for who in call.who(name)] if name else cast.in_play(view, npcs=False)
    for one in party:
        require_person(one)
    found = [(one, list(system_of(view.rules).progress(view.rules, one))) for one in party]

    def blocks() -> Iterator[Block]:
        for index, (one, prospects) in enumerate(found):
            yield from [BLANK] * bool(index)
            yield heading(one.name, ("" if one.finished else f"  not finished: {typed('finish', one.name)}", "warn"))
            # For the whole party, a long list is cut to what can be acted on.
            shown = (
                [row for row in prospects if row.ready]
                if len(party) > 1 and len(prospects) > names.SHOWN
                else prospects
            )
            width = max((len(row.name) + len(row.standing()) for row in shown), default=0) + 2
            for row in shown:
                label = row.name + row.standing().rjust(width - len(row.name))
                yield Line(["  ", label, "  ", (row.text, "good" if row.ready else "dim")], width + 4)
                if row.action:
                    yield prose((worded((row.action,)), "dim"), indent=4)
            if len(shown) < len(prospects):
                yield prose((f"{len(prospects) - len(shown)} more: {typed('progress', one.name)}", "dim"), indent=2)
        if not found:
            yield prose("Nobody is in play. Make someone: rollbook new NAME")

    return Reply(
        {
            "characters": [
                {
                    "name": one.name,
                    "finished": one.finished,
                    "progress": [
                        {
                            **{k: v for k, v in asdict(r).items() if k != "action"},
                            "command": worded((r.action,)) if r.action else "",
                        }
                        for r in rows
                    ],
                }
                for one, rows in found
            ]
        },
        blocks(),
    )
