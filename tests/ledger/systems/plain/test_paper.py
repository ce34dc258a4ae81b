import pytest

from ledger.systems.plain.paper import Paper
from tests.ledger.systems.subject import make, refusal_to_make, text_of


def test_a_listed_skill_is_on_paper_as_its_whole_value(tam):
    tam.spend({"Stealth": 2})
    tam.finish().do("award", amount=30)
    paper = tam.ask("to_paper")
    assert (paper.values["Stealth"], paper.xp, "Grace" in paper.values) == (6, 30, False)
    assert make(tam.game, "Twin", paper=paper).figures() == tam.figures()


def test_an_expression_keeps_its_bonus_apart(mira):
    mira.do("adjust", target="Stealth", amount=1)
    paper = mira.ask("to_paper")
    assert (paper.values["Stealth"], paper.bonuses) == ("d20+dex+2", {"Stealth": 1})
    assert make(mira.game, "Twin", paper=paper).figures() == mira.figures()


@pytest.mark.parametrize(
    ("paper", "key"),
    [(Paper(points=1), "points"), (Paper(values={"Stealht": 3}), "values"), (Paper(bonuses={"DEX": 1}), "bonuses.DEX")],
)
def test_a_mistake_on_paper_is_refused_at_its_key(tam, paper, key):
    assert text_of(refusal_to_make(tam.game, paper=paper).cause).startswith(f"{key}: ")
