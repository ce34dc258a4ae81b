"""The recap of a session."""

import pytest


@pytest.mark.parametrize(
    ("system", "line", "earned"),
    [
        ("5e", "award Brann 10", "10 XP"),
        ("arg", "award Ragnar Hiding 3", "3 EP in Hiding"),
        ("fangs", "mark Gru Jump", "1 Skill Mark in Jump"),
    ],
)
def test_what_was_earned_has_its_unit(gm, system, line, earned):
    assert f"earned {earned}" in gm(f"demo . --system {system}", "session start", line, "session end")
