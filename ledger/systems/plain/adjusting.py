"""The GM's adjustment of a plain character's value, experience or creation points."""

from msgspec.structs import replace

from ledger.events import characters
from ledger.events.changes import require_creating
from ledger.systems.plain.pack import Rules
from ledger.systems.plain.sheet import BUDGET, XP, PlainCharacter, earned_xp, xp_of
from ledger.systems.plain.values import values_of, with_ranks


class Adjust(characters.Adjust, frozen=True, kw_only=True):
    def targets(self, rules: Rules, character: PlainCharacter) -> dict[str, str]:
        pools = {XP: "experience"}
        if character.sheet.pool is not None:
            pools[BUDGET] = "pool"
        return pools | dict.fromkeys(values_of(rules, character.sheet), "value")

    def change(self, rules: Rules, character: PlainCharacter) -> PlainCharacter:
        sheet = character.sheet
        if self.kind == "experience":
            return replace(character, earned=earned_xp(self.adjusted(xp_of(character))))
        if self.kind == "pool":
            require_creating(character)
            return replace(character, sheet=replace(sheet, pool=self.adjusted(sheet.pool or 0)))
        return replace(character, sheet=with_ranks(rules, sheet, self.target, self.amount, within_limits=False))
