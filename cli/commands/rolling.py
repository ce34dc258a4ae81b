"""Rolling dice."""

import re
from typing import Annotated, Any

from msgspec.structs import replace

from cli import typed
from cli.aftermath import aftermath
from cli.call import Call
from cli.declare import argument, command, option
from cli.reply import Block, Reply, Verbatim, line, prose
from cli.typed import Mods, One, RealDice, Several, TheirDice, Versus
from ledger import names
from ledger.events.checks import Check
from ledger.events.rolls import FreeDice, Roll, Side
from ledger.refusal import Refusal, Unanswered
from ledger.state import PARTY
from projections import cast
from projections.story import SHORT_ID

What = Annotated[list[str], argument("A character and a skill, or dice.", "NAME SKILL | EXPRESSION")]
For = Annotated[str | None, option("Who free dice are for.", "--for", value="NAME")]

_LOOKS_LIKE_DICE = r"(?i)[-+ ]*([\d(]|d[\d%]|df\b|d$|(floor|ceil|abs|min|max)\()"


def asked(call: Call, words: list[str], mods: list[str] | None, vs: str | None, who: str | None) -> Roll:
    """The request that `roll` and `odds` both take."""
    view, first = call.view, words[0]
    if re.match(_LOOKS_LIKE_DICE, first) and not (
        len(words) > 1 and words[1][:1].isalpha() and cast.lookup(view, first, False)
    ):
        if vs or call.options:
            raise Refusal(f"{next(iter(call.options), '--vs')} goes with a check, not with free dice.", "Leave it out.")
        return FreeDice(expression=" ".join(words), who=call.who(who) if who else {}).modified(typed.mods(mods), False)
    if who:
        raise Refusal("--for goes with free dice. A check names its character first.", "Leave it out.")
    if len(words) == 1:
        if "," not in first and names.fold(first) != PARTY and not cast.lookup(view, first):
            if not first.replace(" ", "").isalnum():
                return FreeDice(expression=first)
            cast.one(view, first)
        raise Unanswered("That does not say which skill.", "Add it: rollbook roll NAME SKILL", "Skill")
    level, against = typed.versus(view, vs)
    sides = tuple(Side(id, skill=" ".join(words[1:])) for id in call.who(first))
    check: Check = call.request("roll", sides=sides, mods=typed.mods(mods), vs=level, against=against)
    return check


def thrown(call: Call, request: Roll, dice: str | None, theirs: str | None = None) -> Roll:
    """The roll with its dice. A dry run checks real dice, and generates none."""
    roll = call.decide(request)
    entered = dice is not None or theirs is not None
    if call.dry_run and not entered and roll.is_roll():
        return roll
    return replace(roll, entered=entered).with_dice(call.view.rules, typed.hands(roll, dice, theirs))


def record(call: Call, roll: Roll) -> Reply:
    if not roll.rolled:
        return call.answer({"text": roll.intent()}, [line(roll.intent())])
    view = call.view
    remarks = [prose((one, "dim"), indent=2) for one in roll.remarks(view.rules)] if isinstance(roll, Check) else []
    sequel = aftermath(view, roll)
    with call.recorded(roll) as event:
        reply = call.told(event, sequel)
    return Reply(reply.data, [*reply.blocks, *remarks])


def _witnessed(call: Call, request: Roll, witness: str) -> Reply:
    from cli.commands.members import member_named
    from ledger.events.witness import declare

    view, hint = (
        call.view,
        prose(("Its dice fall once you sync, the witness syncs, and you sync again.", "dim"), indent=2),
    )
    facts = declare(call.campaign.key, view.rules.system, call.decide(request), member_named(view, witness)[1].id)
    return call.write(facts, lambda _: ({"pending": True}, [hint]))


@command(
    "roll",
    "writes",
    "roll Ragnar Climbing --vs difficult --mod +2:rope",
    "roll party Sneak --vs Gob1:Perception",
    "roll Gru Jump --gap 12 --dice 14",
    "roll 4d6kh3",
    "roll d20 --for party",
    events=["roll"],
)
def roll(
    call: Call,
    words: What,
    mods: Mods = None,
    vs: Versus = None,
    dice: RealDice = None,
    their_dice: TheirDice = None,
    who: For = None,
    hidden: Annotated[bool, option("Only you can see it until you reveal it.", "--hidden")] = False,
    witness: Annotated[str | None, option("Make the dice with this member.", "--witness", value="MEMBER")] = None,
    sync: Annotated[bool, option("Sync before and after.", "--sync")] = False,
    post: Annotated[bool, option("Print a line of Markdown for a forum.", "--post")] = False,
) -> Reply:
    """Roll a check, or free dice. `r` is short for it."""
    if witness and (hidden or dice or their_dice):
        raise Refusal("A witnessed roll makes its own dice, in the open.", "Leave out --dice and --hidden.")
    if hidden and post:
        raise Refusal("Posting a hidden roll would give it away.", "Leave out --post or --hidden.")

    def work() -> Reply:
        request = asked(call, words, mods, vs, who)
        if witness:
            return _witnessed(call, request, witness)
        made = thrown(call, request, dice, their_dice)
        if hidden and made.rolled:
            from cli.secrecy import write_hidden

            return write_hidden(call, made)
        return record(call, made)

    if sync and not call.dry_run:
        from cli.commands.syncing import between_syncs

        reply = between_syncs(call, work)
    else:
        reply = call.campaign.attempt(work)
    return _posted(reply) if post and not call.shell.in_script else reply


def _posted(reply: Reply) -> Reply:
    from cli.markdown import escaped

    data: Any = reply.data
    head, colon, rest = data["text"].partition(": ")
    text = f"**{escaped(head)}**{colon}{escaped(rest)}" + " *(real dice)*" * bool(data.get("entered"))
    text += f" `{data['id'][:SHORT_ID]}`" if data["id"] else ""
    warning: list[Block] = [prose((data["sync_error"], "warn"))] if data.get("sync_error") else []
    return Reply(data | {"post": text}, [Verbatim([f"{text}\n"]), *warning])


@command("race", "writes", "race Gru Saul", 'race Gru "Saul:Ride Horse" --dice 11/14', events=["race"])
def race(
    call: Call,
    runners: Annotated[list[str], argument("Each runner, with a skill unless it is Run.", "NAME[:SKILL]...")],
    dice: RealDice = None,
) -> Reply:
    """FANGS: roll one round of a race or pursuit."""
    parts = [runner.partition(":") for runner in runners]
    sides = tuple(Side(id, skill=skill.strip()) for name, _, skill in parts for id in call.who(name))
    return record(call, thrown(call, call.request("race", sides=sides), dice))


@command(
    "damage", "writes", "damage Saul 11 --armour 4", "damage Gob1,Gob2 2d6", "damage Gob3 Gru:Kick", events=["damage"]
)
def damage(
    call: Call,
    name: Several,
    amount: Annotated[list[str], argument("A number, dice, or an attack.", "N | DICE | NAME:SKILL")],
    dice: RealDice = None,
) -> Reply:
    """FANGS: deal damage through armour."""
    expression, attack = typed.versus(call.view, " ".join(amount))
    request = call.request("damage", who=call.who(name), amount=expression or "0", attack=attack)
    return record(call, thrown(call, request, dice))


@command(
    "background",
    "writes",
    "background Ragnar literacy --class 2",
    "background Ragnar swimming --locale 3",
    events=["background"],
)
def background(
    call: Call, name: One, kind: Annotated[str, argument("Which roll.", "literacy|swimming")], dice: RealDice = None
) -> Reply:
    """ARG: make one of the two background rolls."""
    request = call.request("background", sides=(Side(cast.one(call.view, name).id, skill=kind),))
    return record(call, thrown(call, request, dice))
