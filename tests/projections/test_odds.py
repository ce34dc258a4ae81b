"""`odds` against every way that real dice could fall, and the statistics built on it."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from cli.render.wording import worded
from cli.shell import Shell
from ledger.dice.sources import Given, TooFew
from ledger.events.checks import Check
from projections.fairness import chi_squared_tail, fairness
from projections.odds import chance_of_success
from projections.story import roll_json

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
    given = [Given(hand, str(index)) for index, hand in enumerate(hands)]
    try:
        yield check.with_dice(rules, given), Fraction(1)
    except TooFew as short:
        index = next(index for index, dice in enumerate(given) if f": {index} " in worded(short.cure))
        for face in range(1, short.sides + 1):
            longer = [(*hand, face) if at == index else hand for at, hand in enumerate(hands)]
            yield from ((roll, chance / short.sides) for roll, chance in every_way(check, rules, longer))


@pytest.mark.parametrize(("system", "line"), [(system, line) for system in CHECKS for line in CHECKS[system]])
def test_odds_equal_a_full_enumeration(gm, system, line, monkeypatch):
    gm(f"init --system {system}", f"new Hero {HEROES.get(system, '')}", "new Gob --npc Spear=8")
    odds, id = gm.json(f"odds Hero {line}"), gm.id(f"roll Hero {line}")
    monkeypatch.setenv("ROLLBOOK_HOME", str(gm.home))
    campaign = Shell(gm.folder).campaign
    check, rules = campaign.attempt(lambda: (campaign.present.facts(id), campaign.present.rules))
    assert isinstance(check, Check)
    results, success, firsts = Counter(), Fraction(), []
    for roll, chance in every_way(check, rules, [()] * check.hands()):
        seen = roll_json(None, roll)
        results[seen["result"]] += chance
        success += chance * seen["success"]
        firsts += seen["dice"][:1] * seen["success"]
    assert odds["results"] == {result: float(chance) for result, chance in results.items()}
    assert Fraction(odds["exactly"]) == success
    assert odds["needs"] in (None, min(firsts, default=None))
    assert chance_of_success(rules, check, check.sides[0]) == pytest.approx(float(success))


@pytest.mark.parametrize(
    ("statistic", "freedom", "tail"),
    [(3.841, 1, 0.05), (9.210, 2, 0.01), (11.070, 5, 0.05), (36.191, 19, 0.01), (124.342, 100, 0.05)],
)
def test_the_chi_squared_tail_meets_its_critical_values(statistic, freedom, tail):
    assert chi_squared_tail(statistic, freedom) == pytest.approx(tail, abs=1e-4)


def test_fairness_says_when_the_sample_is_too_small():
    assert "too few" in fairness(20, {20: 99}).verdict
    assert "uneven" in fairness(20, {20: 100}).verdict
    assert "no sign" in fairness(20, dict.fromkeys(range(1, 21), 5)).verdict


def test_stats_count_struck_rolls_and_keep_real_dice_apart(ragnar):
    ragnar(
        "roll Ragnar Swimming --dice 15",
        "undo",
        "roll Ragnar Swimming --dice 4",
        "amend --mod 20",
        "roll 2d6 --for Ragnar",
    )
    found = ragnar.json("stats")
    real = found["characters"]["Ragnar"]["real"]
    assert (real["checks"], real["successes"], real["expected"]) == (2, 1, 1.0)
    assert real["dice"]["d20"]["faces"] == {"4": 1, "15": 1}
    assert found["members"]["Morgan"]["generated"]["dice"]["d6"]["rolls"] == 2


def test_stats_from_stored_blocks_equal_a_fresh_count(ragnar, monkeypatch):
    for mod, die in product(range(3), range(2, 12)):
        ragnar(f"roll Ragnar Swimming --mod {mod} --dice {die}")
    points = ["", *(f"--at {line['id']}" for line in ragnar.lines()[::7])]
    whole = [ragnar.json(f"stats {at}") for at in points]
    monkeypatch.setattr("projections.statistics.BLOCK", 4)
    assert [ragnar.json(f"stats {at}") for at in points * 2] == whole * 2
