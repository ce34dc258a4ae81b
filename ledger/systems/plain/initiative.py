"""A plain character's place in a fight, which comes from the same dice as their check of Initiative."""

from ledger import names
from ledger.events.checks import INITIATIVE
from ledger.systems.plain.pack import Rules
from ledger.systems.plain.sheet import PlainCharacter
from ledger.systems.plain.values import values_of
lazy from ledger.systems.plain.grading import USUAL_TERMS, added_to_dice, own_expression
lazy from ledger.systems.plain.sides import is_amount, mods_that_name, side_of


def own_initiative(rules: Rules, character: PlainCharacter) -> str | None:
    """What a character with a value called Initiative rolls for it, with all that their conditions do to that.

    Where checks roll under a value, or it shapes their dice, a value with no dice of its own is taken as it stands.
    """
    values = values_of(rules, character.sheet)
    name = names.same(INITIATIVE, values)
    if name is None:
        return None
    if (rules.check.under or rules.value_shapes_dice) and not values.dice(name):
        return str(values[name])
    side = side_of(rules, character, name)
    if is_amount(rules, character, side):
        return own_expression(side, sum(mod.amount for mod in mods_that_name(character, name)))
    terms, bonus = side.terms or USUAL_TERMS, sum(mod.amount for mod in side.mods)
    # The order of a fight takes one expression, which cannot read single faces as some modes do.
    dice = rules.check.dice if terms.reading else own_expression(side, bonus)
    return f"{dice}{terms.extra}{added_to_dice(side, bonus):+}"
