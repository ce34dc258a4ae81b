"""What an event turned out to be, once later events have disclosed or amended it."""

from msgspec import Struct

from ledger.events.rolls import Roll
from ledger.events.secrets import Reveal
from ledger.facts import Facts, World, short_id
from ledger.refusal import Input, Refusal, action


class Version(Struct, frozen=True):
    """One form of an event. `source` is the event that holds these facts: itself, a disclosure or an amendment."""

    facts: Facts
    source: Facts
    source_id: str

    @property
    def revealed_note(self) -> str | None:
        """The note that was hidden with these facts, if they were hidden."""
        return self.source.secret.note if isinstance(self.source, Reveal) else None


def version_history(world: World, id: str) -> list[Version]:
    """An event as it was written or disclosed, and then each standing amendment of it."""
    written = world.facts(id)
    disclosures: list[Version] = []
    amendments: list[Version] = []
    for event in world.about(id):
        source = world.facts(event.id)
        if enclosed := source.enclosed():
            versions = amendments if source.type == "amend" else disclosures
            versions.append(Version(enclosed, source, event.id))
    first = disclosures[0] if disclosures else Version(written, written, id)
    return [first, *amendments]


def rolls_in(history: list[Version], id: str) -> list[Roll]:
    """Each version of a roll. Refuses an event that is not a roll, or whose dice are not known yet."""
    first, shown_id = history[0].facts, short_id(id)
    if first.type == "hidden":
        raise Refusal(f"{shown_id} is hidden.", ("Its author can open it: ", action("reveal", shown_id)))
    if first.type == "call":
        raise Refusal(f"{shown_id} is still waiting for its dice.", ("See for whom: ", action("status")))
    if not isinstance(first, Roll):
        cure = ("Find one: ", action("log", Input("type"), "roll"))
        raise Refusal(f"{shown_id} is not a roll ({first.describe()}).", cure)
    return [version.facts for version in history if isinstance(version.facts, Roll)]
