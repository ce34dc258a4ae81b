"""The application with no command line, as a second front end would call it."""

import subprocess
import sys

import pytest

from cli.app import characters, rolls, sheets, table, undo
from cli.app.access import Reader, Writer
from cli.app.campaign import Campaign
from ledger.events.tracking import CounterChange
from ledger.refusal import Action, Input, Refusal, Unanswered


@pytest.fixture
def call(ragnar):
    campaign = Campaign(ragnar.folder, ragnar.home, lambda done, total: None)

    def call(use_case, *arguments, **writing):
        return campaign.run_locked(lambda: use_case(Writer(campaign, **writing), *arguments))

    call.campaign = campaign
    return call


def test_a_roll_comes_back_as_a_struct(call, ragnar):
    rolled = call(rolls.roll, rolls.CheckRequest("rag", "climb"), rolls.RealDice([(12,)]))
    assert (rolled.roll.rolled[0].total, rolled.recorded.event.id) == (15, ragnar.lines()[-1]["id"])


def test_a_reader_of_the_past(call):
    earlier = call(table.track, "Ragnar", [CounterChange("gold", to=3)]).done.event.id
    call(undo.undo)
    (then,) = call.campaign.run_locked(lambda: sheets.character_sheets(Reader(call.campaign, earlier), "Ragnar"))
    assert (then.counters(), call(sheets.character_sheets, "Ragnar")[0].counters()) == ({"gold": "3"}, {})


def test_a_name_is_taken_only_once(call):
    call(characters.make, characters.CharacterRequest("Gob", npc=True))
    for use_case, *arguments in (
        (characters.make, characters.CharacterRequest("GOB", npc=True)),
        (characters.rename, "Rag", "gob"),
    ):
        with pytest.raises(Refusal) as refused:
            call(use_case, *arguments)
        assert Action("rename", ("Gob", "NEW")) in refused.value.cure


def test_a_tag_is_taken_only_once(call):
    call(table.tag, "ford")
    with pytest.raises(Refusal, match="is taken"):
        call(table.tag, "Ford")


def test_an_adjustment_needs_its_reason(call):
    with pytest.raises(Unanswered) as refused:
        call(characters.adjust, "Ragnar", "Climbing", 1, note=" ")
    assert refused.value.answers == Input("note")
    assert call(characters.adjust, "Ragnar", "Climbing", 1, note="A hard winter").event.note == "A hard winter"


def test_a_counter_is_not_doubled_by_another_characters_spelling(ragnar):
    ragnar("new Gob --npc", "track Ragnar gold=5", "track Gob Gold=1")
    ragnar("track Ragnar,Gob gold +1", "give Ragnar Gob gold 1")
    assert ragnar.json("sheet Gob")["tracks"] == {"Gold": 3}


def test_it_loads_neither_typer_nor_rich():
    program = (
        "import importlib, pkgutil, sys, cli.app\n"
        "for module in pkgutil.walk_packages(cli.app.__path__, 'cli.app.'): importlib.import_module(module.name)\n"
        "print('cli.app.sync' in sys.modules, 'typer' in sys.modules, 'rich' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).stdout.split() == [
        b"True",
        b"False",
        b"False",
    ]
