import msgspec
import pytest

from ledger.events.campaign import pack_of
from ledger.events.registry import UNFAMILIAR
from ledger.refusal import Input, action
from tests.support.game import pack_from


def recorded(pack):
    return msgspec.Raw(msgspec.json.encode(pack))


def test_a_campaign_begins_only_once(game):
    refusal = game.refusal("init", format=1, name="Again", gm="GM", pack=recorded(game.rules))
    assert refusal.cause == ("A campaign begins only once.",)


def test_a_type_of_event_that_the_system_lacks_is_refused(game):
    assert game.refusal("race").cause == (UNFAMILIAR, " Plain has no `race`.")


def test_adopting_records_the_pack_under_its_own_name(game):
    first_rules, d20 = game.table.rules, pack_from("d20")
    adopted = game.do("rules", name="", pack=recorded(d20))
    assert (adopted.describe(), pack_of(adopted)) == ("Rules adopted: D20", d20)
    assert game.table.rules != first_rules


def test_a_campaign_keeps_its_system(game):
    refusal = game.refusal("rules", name="", pack=recorded(pack_from("arg")))
    assert refusal.cause == ("That pack is for arg, and this campaign plays plain.",)
    assert action("init", "DIR", Input("system"), "FILE") in refusal.cure


def test_a_pack_that_makes_no_sense_cannot_be_adopted(game):
    broken = msgspec.structs.replace(game.rules, counters={"HP": "1 / 0"})
    assert "counters.HP: " in game.refusal("rules", name="", pack=recorded(broken)).cause


def test_the_format_only_moves_forward(game):
    game.do("format", version=3)
    game.do("format", version=2)
    assert game.table.format == 3


def test_sessions_are_numbered_in_turn(game):
    assert game.do("session-start", title="The bridge").describe() == "Session 1 began: The bridge"
    assert game.do("session-start").describe() == "Session 2 began"
    assert (game.table.session, game.table.title, game.table.playing) == (2, "", True)


@pytest.mark.parametrize("number", [4, 5])
def test_a_session_may_skip_ahead_but_not_go_back(game, number):
    game.do("session-start", number=5)
    assert game.refusal("session-start", number=number).cure == ("Start session 6: ", action("session start"))


def test_only_an_open_session_can_end(game):
    assert action("session start") in game.refusal("session-end").cure
    game.do("session-start")
    assert game.do("session-end").describe() == "Session 1 ended"
    assert game.refusal("session-end").cause == ("No such session is open.",)


def test_any_member_may_write_a_note_about_any_character(game, alex):
    assert game.do("note", by=alex, text="Rain").describe() == "Note: Rain"
    about_mira = game.do("note", by=alex, text="Owes a favour", who={game.named("Mira").id: ""})
    assert about_mira.describe() == "Note on Mira: Owes a favour"


def test_an_empty_note_is_refused(game):
    assert action("note", "The bridge is out") in game.refusal("note", text=" \n").cure


def test_a_tag_is_tidied_and_cannot_hold_a_colon(game, alex):
    assert game.do("tag", by=alex, label=" the  bridge ").label == "the bridge"
    assert game.refusal("tag", label="session:1").cause == ("A tag's name cannot hold ':'.",)


def test_anyone_may_set_lines_aside_but_only_a_gm_accepts_lost_events(game, alex):
    assert game.do("repair", by="a stranger", aside=("a",)).describe() == "Repair: 1 line set aside, 0 events lost"
    assert "accept that events are lost" in game.refusal("repair", by=alex, lost=("b",)).cause
    assert game.do("repair", lost=("b",)).describe() == "Repair: 0 lines set aside, 1 event lost"
