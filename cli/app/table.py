"""The bookkeeping of an evening: counters, conditions, notes and tags."""

from msgspec import Struct
from msgspec.structs import asdict

from cli.app.access import Recorded, Writer
from ledger import names
from ledger.events.campaign import Note, Tag
from ledger.events.conditions import SetCondition
from ledger.events.counters import Give, Track
from ledger.refusal import Input, Refusal, action


class CounterChange(Struct, frozen=True):
    """One of: move a counter by `amount`, set it `to` a value with perhaps a maximum (`of`), or fill it."""

    amount: int = 0
    to: int | None = None
    of: int | None = None
    full: bool = False


class Tracked(Struct, frozen=True):
    recorded: Recorded
    thing: str  # the counter that the given name was taken for
    is_new: bool


def track(writer: Writer, name: str, thing: str, change: CounterChange, is_new: bool = False) -> Tracked:
    """`is_new` says that it is a new counter, however like an old one its name is."""
    facts = writer.decide(Track(who=writer.who(name), thing=thing, new=is_new, **asdict(change)))
    return Tracked(writer.record(facts), facts.thing, facts.new)


def give(writer: Writer, giver: str, taker: str, thing: str, amount: int) -> Recorded:
    source, recipient = writer.character(giver), writer.character(taker)
    who = {source.id: source.name, recipient.id: recipient.name}
    return writer.record(Give(who=who, giver=source.id, thing=thing, amount=amount))


def set_condition(writer: Writer, name: str, text: str, mod: int, skills: tuple[str, ...], clear: bool) -> Recorded:
    return writer.record(SetCondition(who=writer.who(name), text=text, mod=mod, skills=skills, clear=clear))


def note(writer: Writer, text: str, about: str | None = None, hidden: bool = False) -> Recorded:
    request = Note(text=text, who=writer.who(about) if about else {})
    if not hidden:
        return writer.record(request)
    from cli.app.secrets import record_hidden

    return record_hidden(writer, writer.decide(request))


def tag(writer: Writer, label: str) -> Recorded:
    """Name this point. Replay cannot hold a label to be free, since two clones may each take it while apart."""
    from projections.reports import refs

    if refs.is_other_kind_of_ref(label):
        raise Refusal(f"'{label}' would be read as another kind of REF.", "Choose a word, like before-the-dragon.")
    if taken := names.same(label, [other for other, _ in refs.tags(writer.view)]):
        cure = ("Choose another, or undo it: ", action("log", Input("type"), "tag"))
        raise Refusal(f"The tag '{taken}' is taken.", cure)
    return writer.record(Tag(label=label))
