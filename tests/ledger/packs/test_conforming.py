from typing import Literal

import pytest

from ledger.limits import Count, Formula, Name
from ledger.packs.conforming import conform, declared_names
from ledger.packs.schema import Section
from ledger.refusal import Input, Refusal, action


class Skill(Section, frozen=True):
    kind: Literal["general", "optional"]
    base: Formula | None = None
    helped_by: tuple[Name, ...] = ()


class Rules(Section, frozen=True):
    extra_points: Count = 0
    skills: dict[Name, Skill] = {}


def refusal_of(document):
    with pytest.raises(Refusal) as caught:
        conform(document, Rules, "", {})
    return caught.value


def test_keys_choices_names_and_formulas_are_put_in_their_proper_form():
    written = {"Extra-Points": 3, "SKILLS": {"climb": {"Kind": "OPT", "base": 2, "helped by": ["JUMP", "Swim"]}}}
    assert conform(written, Rules, "", {"climb": "Climb", "jump": "Jump"}) == {
        "extra_points": 3,
        "skills": {"Climb": {"kind": "optional", "base": "2", "helped_by": ["Jump", "Swim"]}},
    }


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"extra_pionts": 1}, "extra_pionts: There is no key 'extra_pionts'."),
        ({"extra_points": 1, "EXTRA_POINTS": 2}, "extra_points: it is given twice, in different letter cases."),
        ({"extra_points": -1}, "extra_points: Expected a whole number >= 0."),
        ({"skills": {"Climb": {}, "climb": {}}}, "skills.climb: it is given twice, in different letter cases."),
        ({"skills": {"Climb": False}}, "skills.Climb: there is no such entry to remove."),
        ({"skills": {"Climb": {}}}, "skills.Climb.kind: it is missing."),
        ({"skills": {"Climb": {"kind": "rare"}}}, "skills.Climb.kind: There is no choice 'rare'."),
        ({"skills": {"Climb": 3}}, "skills.Climb: Expected a table, got a whole number."),
    ],
)
def test_a_mistake_is_refused_at_its_key(document, cause):
    assert "".join(refusal_of(document).cause) == cause


def test_a_value_of_the_wrong_type_points_to_examples():
    assert {action("rules export"), action("sheet", "NAME", Input("toml"))} <= set(
        refusal_of({"extra_points": "ten"}).cure
    )


def test_names_are_listed_where_they_are_declared_before_where_they_are_used():
    document = {"skills": {"Climb": {"kind": "general", "helped_by": ["JUMP"]}, "Jump": {"kind": "general"}}}
    assert list(declared_names([document], Rules)) == ["Climb", "Jump", "JUMP"]
