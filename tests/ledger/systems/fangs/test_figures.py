def test_a_skill_is_explained_by_its_start_and_its_ranks(gru):
    path = ("skills", "Mace", "value")
    assert gru.ask("explain", path) == "8 at the start, from (ST + AG + SZ) / 5"
    gru.spend({"Mace": 3})
    gru.do("adjust", target="Mace", amount=1)
    gru.finish().do("train", target="Mace", teacher="Olga", teacher_skill=30)
    assert gru.ask("explain", path) == "8 at the start, from (ST + AG + SZ) / 5; 3 bought; +1 since"


def test_skills_are_drawn_as_basic_cultural_or_learned(gru):
    gru.spend({"Sword": 2}, like="Mace")
    assert [gru.sections()[skill] for skill in ("Climb", "Mace", "Sword")] == ["Basic", "Cultural", "Learned"]


def test_the_headline_has_the_culture_and_the_traits(gru):
    gru.do("trait", text="Lame", points=-10)
    gru.do("trait", text="Hums", quirk=True)
    assert gru.ask("headline") == ["medieval", "Lame (-10)", "Hums (quirk)"]
