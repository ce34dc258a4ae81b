"""Witnessed rolls, whose dice come from two people's secrets so that neither can choose them.

Each person's secret is called their share. A witnessed roll takes three events:

1. The roller's call declares the roll, and publishes the hash of the roller's share.
2. The witness's answer publishes the witness's share.
3. The roller's opening publishes the roller's share, and the dice that the two shares give.
"""

import os
from collections.abc import Iterable
from hashlib import sha256
from typing import ClassVar, Self

from msgspec.structs import replace

from ledger.dice.sources import Seeded
from ledger.events.membership import member_with_id
from ledger.events.registry import Enclosed, enclose
from ledger.events.rolls import Roll
from ledger.events.validation import open_enclosed
from ledger.facts import Facts, Link, World, shared_event, short_id
from ledger.limits import Name
from ledger.log.keys import Key
from ledger.refusal import Refusal, action, leave_out
from ledger.rights import require_member

# Hex digits in a share.
SHARE_LENGTH = 64


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()


@shared_event
class WitnessedRoll(Facts, frozen=True, kw_only=True):
    """The call: a roll that has no dice yet."""

    type: ClassVar[str] = "call"

    roll: Enclosed
    # The id and the name of the member who is to answer.
    witness: Name
    name: Name = ""
    # Random text from which the roller's key derives their share, so that the share need not be stored.
    nonce: Name
    # The hash of the roller's share.
    commitment: Name

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        if require_member(world.table, by).id == self.witness:
            raise Refusal("You cannot witness your own roll.", ("Name another member: ", action("members")))
        return open_enclosed(world, by, self.roll).permit(world, by)

    def decide(self, world: World) -> Self:
        roll = self.roll.roll()
        if roll.rolled or roll.entered or roll.cells(""):
            raise Refusal("A witnessed roll makes its own dice, and changes no sheet.", leave_out("dice"))
        return replace(self, name=member_with_id(world.table, self.witness).name)

    def is_roll(self) -> bool:
        return True

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.roll.roll().mentions(world, id)

    def describe(self) -> str:
        return f"{self.roll.roll().intent()}, to be witnessed by {self.name}"


class WitnessStep(Facts, frozen=True, kw_only=True):
    """An answer to the call `about`, or its opening. Syncing writes these without being asked."""

    undoable: ClassVar[bool] = False
    undone_by_default: ClassVar[bool] = False

    about: Name
    share: Name

    def call(self, world: World) -> WitnessedRoll:
        """The call that this step belongs to. Refuses a step that cannot be taken."""
        call = world.facts(self.about)
        if not isinstance(call, WitnessedRoll) or not world.stands(self.about) or len(self.share) != SHARE_LENGTH:
            raise Refusal("That is not a turn in a witnessed roll that stands.")
        if steps_taken(world, self.about).get(self.type):
            raise Refusal("That turn was already taken.")
        return call

    def links(self) -> Iterable[tuple[Link, str]]:
        return ((Link.ABOUT, self.about),)

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return world.facts(self.about).mentions(world, id)


def steps_taken(world: World, id: str) -> dict[str, WitnessStep]:
    """The first answer and the first opening of a call, by type."""
    later = (world.facts(event.id) for event in reversed(world.about(id)))
    return {facts.type: facts for facts in later if isinstance(facts, WitnessStep)}


@shared_event
class Answer(WitnessStep, frozen=True, kw_only=True):
    """The witness's step."""

    type: ClassVar[str] = "answer"

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        author = require_member(world.table, by)
        if author.id != self.call(world).witness:
            raise Refusal("Only the witness who was named can answer.")
        return author.grants[-1:]

    def describe(self) -> str:
        return f"Witnessed {short_id(self.about)}"


@shared_event
class Opening(WitnessStep, frozen=True, kw_only=True):
    """The roller's step. `roll` is the declared roll with its outcomes."""

    type: ClassVar[str] = "opening"

    roll: Enclosed

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        if world.event(self.about).by != by:
            raise Refusal("Only the roller can open a witnessed roll.")
        return require_member(world.table, by).grants[-1:]

    def decide(self, world: World) -> Self:
        call, answer = self.call(world), steps_taken(world, self.about).get("answer")
        if answer is None or _hash(self.share) != call.commitment:
            raise Refusal("The roll has no answer yet, or this is not its secret.")
        roll = call.roll.roll()
        dice = Seeded(sha256(f"{self.about}{self.share}{answer.share}".encode()).digest())
        rolled = roll.with_dice(world.before(self.about).rules, [dice] * roll.hands())
        return self if self.roll.roll() == rolled else replace(self, roll=enclose(call.roll.system, rolled))

    def enclosed(self) -> Facts:
        return self.roll.roll()

    def describe(self) -> str:
        return f"The dice of {short_id(self.about)} were opened"


def declare(key: Key, system: str, roll: Roll, witness: str) -> WitnessedRoll:
    """The call for a roll that the member with the id `witness` is to answer."""
    nonce = os.urandom(16).hex()
    share = key.derive("roll", nonce).hex()
    return WitnessedRoll(roll=enclose(system, roll), witness=witness, nonce=nonce, commitment=_hash(share))


def next_witness_step(world: World, key: Key, id: str) -> WitnessStep | None:
    """The step that this key's owner should now take in the witnessed roll `id`, if it is theirs."""
    call = world.facts(id)
    taken = steps_taken(world, id)
    person = world.table.members.get(key.public)
    if not isinstance(call, WitnessedRoll) or person is None or "opening" in taken:
        return None
    if "answer" not in taken:
        return Answer(about=id, share=key.derive("witness", id).hex()) if person.id == call.witness else None
    if world.event(id).by != key.public:
        return None
    return Opening(about=id, share=key.derive("roll", call.nonce).hex(), roll=call.roll)
