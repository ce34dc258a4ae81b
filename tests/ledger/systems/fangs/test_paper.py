import pytest
from msgspec.structs import replace

from ledger.systems.fangs.paper import Paper
from tests.ledger.systems.subject import make, refusal_to_make, text_of


def test_a_character_comes_back_from_paper_as_they_were(game, gru):
    gru.spend({"Mace": 3, "Special Lore (Ducks)": 2})
    gru.do("trait", text="Hums", quirk=True)
    gru.finish().do("mark", skill="Mace")
    paper = gru.ask("to_paper")
    assert (paper.slots, paper.marked, paper.quirks) == ({"Mace": "1H Melee Weapon"}, ("Mace",), ("Hums",))
    twin = make(game, "Twin", paper=paper)
    assert (twin.figures(), twin.ask("to_paper")) == (gru.figures(), paper)


def test_a_paper_may_use_aliases_and_leave_things_out(game):
    figures = make(game, "Ulf", paper=Paper(attributes={"STR": 15}, skills={"Swimming": 9})).figures()
    assert [figures[label] for label in ("ST", "AG", "Swim", "Kick")] == [15, 10, 9, 5]


@pytest.mark.parametrize(
    ("paper", "key"),
    [
        (Paper(attributes={"Luck": 9}), "attributes.Luck"),
        (Paper(culture="bronze"), "culture"),
        (Paper(slots={"Mace": "Club"}), "slots"),
        (Paper(skills={"Climbb": 9, "Hide": 3}), "skills.Climbb"),
        (Paper(skills={"Idea": 9, "Hide": 3}), "skills.Idea"),
        (Paper(marked=("Mace",)), "marked"),
        (Paper(pool=3), "pool"),
    ],
)
def test_a_mistake_on_paper_is_refused_at_its_key(game, paper, key):
    assert text_of(refusal_to_make(game, paper=paper).cause).startswith(f"{key}: ")


def test_a_parallel_skill_keeps_its_price_through_paper(game, gru):
    gru.spend({"Sword": 2}, like="Mace")
    twin = make(game, "Twin", paper=replace(gru.ask("to_paper"), finished=False))
    assert twin.spend({"Sword": 2}).gains == {"Sword": 1}
