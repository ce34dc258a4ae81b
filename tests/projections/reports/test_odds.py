"""`odds` against every way that real dice could fall."""

from collections import Counter
from fractions import Fraction

import pytest

from cli.environment import Environment
from cli.render.events import roll_json
from ledger.dice.sources import Given, TooFew
from ledger.events.checks import Check
from ledger.refusal import Input
from projections.reports.odds import chances

CHECKS = {
    "arg": [
        "Climbing",
        "Hunting --vs hard --mod 3",
        "Hiding --vs Gob:Spear",
        "Hiding --vs Gob:Spear --both-roll --shift 1",
    ],
    "fangs": [
        *["Climb", "'Local Lore' --mod 12", "Hide --mod -9", "Jump --gap 12 --no-critical", "Run --take 10"],
        *["Mace --while Swim", "ST --vs Gob:SZ", "Perception --vs Gob:Spear", "Jump --take 20 --vs Gob:Spear"],
    ],
    "d20": ["Stealth --with advantage --vs hard", "DEX --vs Gob:Spear"],
    "percentile": ["Wits --mod -10", "Wits --vs Gob:Spear"],
    "2d6": ["Wits --with disadvantage", "Wits --vs Gob:Spear"],
    "plain": ["Pool --vs 2 --mod 1", "DEX --vs Gob:Spear"],
}


HEROES = {
    "arg": "PHY=4 VIT=3 MEN=2 PER=3 SPI=2 --profession warrior",
    "fangs": "ST=15 AG=12 IN=11 --choose 1H=Mace",
    "plain": "DEX=3 Pool=3d6ge5",
}


def every_way(check, rules, hands):
    """Try faces one at a time until the roll stops asking for more."""
    given = [Given(hand, Input(str(index))) for index, hand in enumerate(hands)]
    try:
        yield check.with_dice(rules, given), Fraction(1)
    except TooFew as short:
        index = next(index for index, dice in enumerate(given) if Input(str(index)) in short.cure)
        for face in range(1, short.sides + 1):
            longer = [(*hand, face) if at == index else hand for at, hand in enumerate(hands)]
            yield from ((roll, chance / short.sides) for roll, chance in every_way(check, rules, longer))


@pytest.mark.parametrize(("system", "line"), [(system, line) for system in CHECKS for line in CHECKS[system]])
def test_odds_equal_a_full_enumeration(gm, system, line, monkeypatch):
    gm(f"init --system {system}", f"new Hero {HEROES.get(system, '')}", "new Gob --npc Spear=8")
    odds, id = gm.json(f"odds Hero {line}"), gm.id(f"roll Hero {line}")
    monkeypatch.setenv("ROLLBOOK_HOME", str(gm.home))
    campaign = Environment(gm.folder).campaign
    check, rules = campaign.run_locked(lambda: (campaign.present.facts(id), campaign.present.rules))
    assert isinstance(check, Check)
    results, success, firsts = Counter(), Fraction(), []
    for roll, chance in every_way(check, rules, [()] * check.hands()):
        seen = roll_json("", roll)
        results[seen["result"]] += chance
        success += chance * seen["success"]
        firsts += seen["dice"][:1] * seen["success"]
    assert odds["results"] == {result: float(chance) for result, chance in results.items()}
    assert Fraction(odds["exactly"]) == success
    assert odds["needs"] in (None, min(firsts, default=None))
    assert chances(rules, check, check.sides[0], only_success=True).of_success() == success
