import pytest

from ledger.refusal import ActionName, Input, action
from ledger.systems.fangs.creation import questions
from tests.ledger.systems.subject import PLAYER, make, refusal_to_make, text_of

# The Average columns of the source's four tables.
BASIC = {
    "Climb": 6,
    "Fist": 6,
    "First Aid": 4,
    "Hide": 2,
    "Jump": 6,
    "Kick": 4,
    "Knife": 4,
    "Local Lore": 10,
    "Perception": 6,
    "Persuasion": 6,
    "Run": 6,
    "Throw": 6,
    "Sneak": 2,
    "Swim": 4,
    "Wrestle": 6,
}
CULTURES = {
    "medieval": {
        "Craft": 4,
        "Ride Horse": 4,
        "1H Melee Weapon": 6,
        "Shield Parry": 4,
        "Short Bow": 2,
        "Survival, Woods": 4,
    },
    "contemporary": {"Drive Car": 6, "Literacy": 6, "Mechanic": 4, "Pistol": 4, "Streetwise": 4},
    "space": {"Literacy": 6, "Computer Ops": 4, "Free Fall": 4, "Stunner": 4, "Pilot Aircar": 6},
}


@pytest.mark.parametrize("culture", CULTURES)
def test_the_average_columns(game, culture):
    skills = make(game, "Plain", culture=culture).sheet.skills
    assert {name: skill.value for name, skill in skills.items()} == BASIC | CULTURES[culture]
    assert (sum(BASIC.values()), sum(CULTURES[culture].values())) == (78, 24)


def test_substitutions(game):
    choose = ("2H Melee Weapon=Maul", "Shield Parry=Maul Parry", "short=sling")
    fighter = make(game, "Ulf", choose=choose, literate=True)
    assert [fighter.skill(name) for name in ("Maul", "Maul Parry", "Sling", "Literacy")] == [6, 4, 2, 6]
    assert "Short Bow" not in fighter.sheet.skills


@pytest.mark.parametrize(
    ("choose", "words"),
    [
        (["2H Melee Weapon=Maul"], "Shield Parry=Maul Parry"),
        (["Short Bow=Cannon"], "Sling"),
        (["Craft"], "does not say what goes in the slot"),
        (["Craft=Smith", "Craft=Potter"], "given twice"),
        (["Craft=Climb"], "already on the sheet"),
    ],
)
def test_substitutions_that_are_refused(game, choose, words):
    refusal = refusal_to_make(game, choose=tuple(choose))
    assert words in text_of(refusal.cause + refusal.cure)


def test_what_takes_a_gm(game):
    game.do("join", by=PLAYER, name="Alex")
    assert Input("literate") in refusal_to_make(game, by=PLAYER, literate=True).cause
    assert Input("pool") in refusal_to_make(game, by=PLAYER, pool=0).cause
    assert text_of(refusal_to_make(game, by=PLAYER, choose=("Short Bow=long",)).cause) == "Only a GM may allow Longbow."
    assert make(game, "Ulf", by=PLAYER, choose=("Short Bow=Sling",)).skill("Sling") == 2


def test_point_buy_traits_and_debt(game):
    ox = make(game, "Ox", {"STR": 18, "SIZ": 12, "AG": 9})
    assert (ox.sheet.pool, ox.skill("Hide")) == (-5, 1)
    in_debt = ox.refusal("finish", forfeit=True)
    assert in_debt.cause == ("The Skill Pool is 5 points in debt.",)
    assert action("trait") in in_debt.cure
    for number in range(4):
        ox.do("trait", text=f"Flaw{number}", points=-2)
    for number in range(5):
        ox.do("trait", text=f"Tic{number}", quirk=True)
    assert ox.sheet.pool == 8
    assert "most allowed" in text_of(ox.refusal("trait", text="Brave", points=1).cause)
    assert "most allowed" in text_of(ox.refusal("trait", text="Hums", quirk=True).cause)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": "brave", "points": 5}, "Gru already has 'brave'."),
        ({"text": "Rich", "points": 51}, "That costs 51, and Gru has 50."),
        ({"text": "Rich"}, "A trait needs its points."),
        ({"text": "Hums", "points": -2, "quirk": True}, "A quirk gives back 1 point."),
    ],
)
def test_traits_that_are_refused(gru, fields, cause):
    assert gru.do("trait", text="Brave", points=10).describe() == "Gru took the advantage 'Brave' (+10)"
    assert gru.refusal("trait", **fields).cause == (cause,)


def test_a_character_is_given_only_scores_in_range(game):
    assert "3 to 18" in text_of(refusal_to_make(game, {"ST": 19}).cause)
    assert ActionName("spend") in refusal_to_make(game, {"Climb": 9}).cure


def test_no_skill_starts_below_zero(game):
    assert make(game, "Lump", {"AG": 3, "SZ": 18}).skill("Sneak") == 0


def test_an_npc_has_the_values_that_were_typed(game):
    ogre = make(game, "Ogre", {"Strength": 25, "Climb": 2, "Club": 12, "DM": 4}, npc=True)
    assert [ogre.figures()[label] for label in ("ST", "Climb", "Club", "Damage Modifier")] == [25, 2, 12, 4]
    assert refusal_to_make(game, {"ST": -1}, npc=True).cause == ("ST cannot be below 0.",)


def test_guided_creation_asks_for_the_culture_the_scores_and_any_substitutes(game):
    keys = [question.key for question in questions(game.rules)]
    assert keys == ["culture", "ST", "AG", "CO", "IN", "PW", "SZ", "AP", "choose"]
