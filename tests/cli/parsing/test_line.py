"""Options, quotes and notes, however they are typed."""

import json

import pytest

from cli.parsing.command import command_named
from cli.parsing.line import read_line
from cli.parsing.registry import MODULES
from tests.support.table import Person, publish

EM, EN, MINUS = "\N{EM DASH}", "\N{EN DASH}", "\N{MINUS SIGN}"
OPEN, CLOSE = "\N{LEFT DOUBLE QUOTATION MARK}", "\N{RIGHT DOUBLE QUOTATION MARK}"


def last_note(person):
    shown = person.json("show last")
    return shown["facts"]["text"], shown["note"]


@pytest.mark.parametrize("name", MODULES)
def test_every_option_of_every_command_may_have_any_dash_and_letter_case(name):
    command = command_named(name)
    for option in command.option_names:
        value = "x" if command.takes_value(f"--{option}") else None
        for typed in (EM + option, EN + option.title(), f"--{option.upper()}", f"{EN}{EN}{option}", f"-{option}"):
            assert read_line(command, [typed, value] if value else [typed]).options == [(f"--{option}", value)]


def test_a_secret_is_hidden_or_refused_but_never_published(table):
    hidden = [f"{EM}hidden", f"{EN}Hidden", "-hidden", f"-{EM}hidden", "--HIDDEN"]
    refused = ["-- hidden", f"{EM} hidden", f"{EM}hiden", f"{EM}secret", "hidden", "-m --hidden", "-m 'x --hidden'"]
    refused += ["secret", "hiden", "hidden.", "'(hidden)'", "hidden=true", "-m hidden", "-gm"]
    for option in hidden:
        assert table.json(f"note 'the traitor' {option}")["hidden"]
    for option in refused:
        table.refused(f"note 'the traitor' {option}")
    for text in ("hidden 'the traitor'", "hidden: the traitor", "the traitor hidden", "'||the traitor||'"):
        assert "--hidden" in table.refused(f"note {text}")
    for text in ("'the traitor --secret'", "'the traitor --hiden'", f"the traitor {EM} secret"):
        assert "--hidden" in table.refused(f"note {text}")
    assert "before the #" in table.refused("run -", b"roll d20 # traitor --hidden")
    for text in (f"traitor{EM}hidden", f"'traitor {EM}hidden'", "'traitor\xa0--hidden'", "-- traitor --hidden"):
        assert "--hidden" in table.refused(f"note {text}")
    assert b"traitor" not in b"".join(table.log().values())


def test_a_note_stays_as_typed(table):
    texts = [f"the key{EM}hidden under the mat", "it is well-hidden", f"{OPEN}Run for it{CLOSE}", f"{MINUS}5 or 1,000"]
    for text in texts:
        table(["note", text])
        assert last_note(table) == (text, "")
    for words in ("The door -- it was open", f"He said {OPEN}run now{CLOSE} twice", "-5 gold", "the door is hidden"):
        table(["note", *words.split()])
        assert last_note(table) == (words, "")
    table(f"note {OPEN}Room five{CLOSE} -m{OPEN}by the stair{CLOSE}")
    assert last_note(table) == ("Room five", "by the stair")
    table("note --note=--hidden -- 'use --hidden'")
    assert last_note(table) == ("use --hidden", "--hidden")


def test_a_short_option_may_touch_its_value(table):
    table('note hello -m"two words"')
    assert last_note(table) == ("hello", "two words")
    assert table.json("roll Ragnar Climbing -d7")["dice"] == [7]
    assert "twice" in table.refused("roll Ragnar Climbing -d5 -d7")
    assert "-1d4" in table.refused("roll Ragnar Climbing -d4")


def test_options_before_the_command_come_in_any_order(table):
    assert json.loads(table('--json note -- "-5 gold"'))["text"] == "Note: -5 gold"
    assert json.loads(table("--json -C . party")) == table.json("party")
    assert json.loads(table(f"--dry-run -C . {EM}json session start"))["dry_run"]
    assert "before the command" in table.refused("party -C .")
    assert json.loads(table.attempt(f"sheet Nobody {EM}json").out)["error"]


def test_a_switch_without_its_dashes_is_no_part_of_a_name(table):
    assert "--clear" in table.refused("condition Ragnar Blind clear")
    assert "--npc" in table.refused("new Rat npc")
    assert table.json("condition Ragnar All Clear")["text"] == "Ragnar: All Clear"


def test_a_name_of_several_words_needs_no_quotes(table):
    table("track Old Tam gold +5", "condition Ragnar, Old Tam Blind", "give Old Tam Ragnar gold 2")
    sheet = table.json("sheet old tam")
    assert (sheet["tracks"], [one["text"] for one in sheet["conditions"]]) == ({"HP": 5, "gold": 3}, ["Blind"])
    assert table.json("note --about Old Tam owes us")["text"] == "Note on Old Tam: owes us"
    assert table.json(f"new {OPEN}Big Bob{CLOSE} --npc")["names"] == ["Big Bob"]
    assert "quotes" in table.refused("new Small Bob --npc")
    assert "never closed" in table.refused(f"new {OPEN}Bob --npc")


def test_numbers_may_be_grouped_but_dice_are_not(table):
    table("track Ragnar gold=1,000/20,000", f"track Ragnar gold {MINUS}1", "track Ragnar gold +1,000")
    assert table.json("sheet Ragnar")["tracks"]["gold"] == 1999
    assert table.json("roll 2d100 --dice 50,100")["total"] == 150
    assert table.json("roll 'max(1,100)+d4' --dice 1")["total"] == 101
    assert "whole number" in table.refused("track Ragnar gold +1,5")


def test_an_unknown_option_gets_a_hint_from_this_campaign(table):
    assert "--shift" in table.refused("roll climb --shfit 1")
    assert "Did you mean" not in table.refused("roll climb --gaps 1")
    assert "quotes" not in table.refused("note the traitor --secret")


def test_a_small_number_is_not_the_start_of_an_id(table):
    for line in ("undo 2", "reveal 1", "party --at 3"):
        assert "more of the id" in table.refused(line)


def test_help_shows_the_options_of_this_campaign(table, tmp_path):
    table.attempt("roll Ragnar Climbing --gap 1")
    shown = table("roll --help")
    assert "--shift" in shown and "--gap" not in shown and "--with" not in shown
    assert "--gap" in Person(tmp_path, "outside")("roll --help")


def test_a_comparison_that_the_shell_took_for_a_redirection_rolls_nothing(table):
    before = table.log()
    with (table.folder / "=7").open("w") as output:
        answer = table.process("roll 2d6", stdout=output)
    assert (answer.code, "quotes" in answer.err, table.log()) == (2, True, before)
    with (table.folder / "rolls.txt").open("w") as output:
        assert table.process("roll 2d6", stdout=output).code == 0


def test_a_members_name_before_a_folder_needs_no_campaign(gm):
    gm("init --system arg --me Morgan saga")
    gm.folder /= "saga"
    remote, alex = publish(gm), Person(gm.root, "alex")
    assert alex.json(f"join Alex ours --from {remote}")["folder"] == str((alex.folder / "ours").resolve())
