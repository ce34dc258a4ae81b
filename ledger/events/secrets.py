"""Hidden rolls, notes and NPCs. A salted hash keeps their author from changing them before they are revealed."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Annotated, Any, ClassVar, Literal, Self

from msgspec import Meta

from ledger import limits
from ledger.events.campaign import Note
from ledger.events.characters import New
from ledger.events.registry import Enclosed
from ledger.events.rolls import Roll
from ledger.events.validation import open_enclosed, validate_dice
from ledger.facts import Facts, Link, LoggedEvent, World, shared_event, short_id
from ledger.limits import Name
from ledger.packs.schema import Pack
from ledger.refusal import Refusal, action
from ledger.rights import require_gm, require_member

# Hex digits in a salt.
SALT_LENGTH = 64
# What each kind of hidden event must turn out to be.
_KINDS: dict[str, type[Facts]] = {"roll": Roll, "note": Note, "npc": New}


def commitment(salt: str, secret: Enclosed) -> str:
    """The hash that a `Hidden` publishes, and that its `Reveal` must match."""
    head = f"{salt}\n{secret.type}\n{sha256(secret.note.encode()).hexdigest()}\n"
    return sha256(head.encode() + bytes(secret.facts)).hexdigest()


@shared_event
class Hidden(Facts, frozen=True, kw_only=True):
    """Something that only its author, and anyone that it is whispered to, can read until the author reveals it."""

    type: ClassVar[str] = "hidden"

    kind: Literal["roll", "note", "npc"]
    commitment: Name
    # The salt and the secret, encrypted and in base64.
    sealed: str
    # For a whisper, the key to `sealed`, encrypted once for each of those who hear it. It does not say who they are.
    to: Annotated[tuple[str, ...], Meta(max_length=limits.CAST)] = ()

    def format_needed(self) -> int:
        return 2 if self.to or self.kind == "npc" else 1

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        if self.kind == "npc":
            return require_gm(world.table, by, "make an NPC").grants[-1:]
        return require_member(world.table, by).grants[-1:]

    def is_roll(self) -> bool:
        return self.kind == "roll"

    def describe(self) -> str:
        return "A hidden NPC" if self.kind == "npc" else f"A hidden {self.kind}"


@shared_event
class Reveal(Facts, frozen=True, kw_only=True):
    """Publishes what the hidden event `about` holds. Only now is that checked, as of when it was hidden.

    NPCs come into play with this event, and their ids come from its id.
    """

    type: ClassVar[str] = "reveal"
    undoable: ClassVar[bool] = False
    undone_by_default: ClassVar[bool] = False

    about: Name
    salt: Name
    secret: Enclosed

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        if world.event(self.about).by != by:
            raise Refusal("Only its author can reveal a hidden event.")
        return require_member(world.table, by).grants[-1:]

    def decide(self, world: World) -> Self:
        if any(isinstance(world.facts(event.id), Reveal) for event in world.about(self.about)):
            hidden_id = short_id(self.about)
            raise Refusal(f"{hidden_id} is already revealed.", ("See it: ", action("show", hidden_id)))
        self.require_genuine(world)
        if self.secret.type == New.type and not world.stands(self.about):
            raise Refusal(f"{short_id(self.about)} is not in effect.", "Make the NPC again.")
        return self

    def require_genuine(self, world: World) -> None:
        """Refuse a secret that is not what was hidden, or that was not legal then."""
        hidden = world.facts(self.about)
        if not isinstance(hidden, Hidden) or len(self.salt) != SALT_LENGTH:
            raise Refusal("That event is not hidden.")
        if hidden.commitment != commitment(self.salt, self.secret):
            raise Refusal("This is not what was hidden.")
        then = world.before(self.about)
        facts = open_enclosed(then, world.event(self.about).by, self.secret)
        may_be_hidden = facts.npc if isinstance(facts, New) else not facts.cells(self.about)
        if not isinstance(facts, _KINDS[hidden.kind]) or not may_be_hidden:
            raise Refusal("Only a note, an NPC, or a roll that changes no sheet can be hidden.")
        if isinstance(facts, Roll):
            validate_dice(then.rules, facts, facts.rolled)

    def cells(self, id: str) -> tuple[str, ...]:
        return self.enclosed().cells(id) if self.secret.type == New.type else ()

    def can_be_deferred(self) -> bool:
        return False

    def evolve(self, cell: str, value: Any, rules: Pack, event: LoggedEvent) -> Any:
        return self.enclosed().evolve(cell, value, rules, event)

    def enclosed(self) -> Facts:
        return self.secret.opened()

    def links(self) -> Iterable[tuple[Link, str]]:
        """An NPC leaves play again if the event that hid it is undone."""
        kinds = (Link.ABOUT, Link.NEEDS) if self.secret.type == New.type else (Link.ABOUT,)
        return [(kind, self.about) for kind in kinds]

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.secret.opened().mentions(world, id)

    def describe(self) -> str:
        return f"Revealed {short_id(self.about)}"
