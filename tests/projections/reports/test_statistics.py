"""What is counted of the dice."""

from itertools import product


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
    monkeypatch.setattr("projections.reports.statistics.EVENTS_PER_TALLY", 4)
    assert [ragnar.json(f"stats {at}") for at in points * 2] == whole * 2
