"""What the rolling commands add to a roll's rules."""


def test_several_characters_are_one_event_and_an_opponent_rolls_once(gru):
    gru("new Saul", "new Gob --npc --count 2", "new Gob --npc --count 1")
    roll = gru.json("roll party Sneak --vs Gob3:Perception --dice 18/10 --their-dice 15")
    assert [(one["character"], one["winner"]) for one in roll["rolls"]] == [("Gru", "Gru"), ("Saul", "Gob3")]
    assert [one["character"] for one in gru.json("roll d20 --for party,Gob1 --dice 4,9,7")["rolls"]] == [
        "Saul",
        "Gob1",
        "Gru",
    ]
    gru("track Gru,Saul HP -3", "undo")
    assert [one["tracks"]["HP"] for one in gru.json("party")["characters"][:2]] == [11, 10]


def test_a_post_is_one_line_of_escaped_markdown(ragnar):
    post = ragnar("roll Ragnar Swimming --mod '1:<b>*x*' --dice 10 --post")
    assert (
        post.startswith("**Ragnar Swimming**: \\[10\\] + 3 skill + 1 &lt;b&gt;\\*x\\* = 14") and post.count("\n") == 1
    )


def test_a_post_of_a_dry_run_says_so(arg):
    assert arg("roll d20 --post --dry-run") == "Dry run, so nothing is written. It would be:\n**d20**\n"


def test_amend_does_not_reach_past_a_hidden_roll(arg):
    arg("roll Ragnar Swimming", "roll Ragnar Swimming --hidden")
    assert "rollbook reveal" in arg.refused("amend --mod 1")


def test_a_remark_names_whom_it_is_about_unless_it_is_true_of_all_who_roll(gm):
    gm("demo . --system 5e", "new Lich --npc Stealth=3", "condition Lich,Ilsa Poisoned")
    remarks = {
        "Lich,Brann Stealth": "Lich: with disadvantage (Poisoned)",
        "Lich,Brann,Ilsa Stealth --times 2": "Lich and Ilsa: with disadvantage (Poisoned)",
        "Lich Stealth vs Brann:Perception": "Lich: with disadvantage (Poisoned)",
        "Lich,Ilsa Stealth": "with disadvantage (Poisoned)",
    }
    for words, remark in remarks.items():
        assert gm(f"roll {words}").splitlines()[-1].strip() == remark
    assert gm.lines()[-1]["facts"]["sides"][0]["basis"] == "with disadvantage (Poisoned)"
