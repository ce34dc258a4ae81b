"""The release and this version at one table. The release says "upgrade" or gives the right sheet, never a wrong one."""

import json

import pytest

from tests.support.histories import SYSTEMS, random_line
from tests.support.release import holds
from tests.support.table import GRU, RAGNAR, Person, clone, is_gm, synced

CLAIM = "join Morgan --gm --lost-key"


@pytest.fixture
def old(release):
    """Types lines into the release, which must accept them."""

    def type_in(person, *lines):
        for line in lines:
            answer = release(person, line)
            assert answer.code == 0, f"{line}\n{answer.err}"
        return answer.out

    return type_in


def started(gm, old, system="d20"):
    """A campaign from the release, in which Al and Alex made their own characters and were assigned none."""
    old(gm, f"init --system {system} --me Morgan")
    gm.git("init -q --bare ../remote.git")
    gm.git("remote add origin ../remote.git")
    old(gm, "sync")
    gm.git("tag alone")
    gm.git("push -q --tags")
    al, alex = clone(gm, "Al"), clone(gm, "Alex")
    for player, hero in ((al, "Ann"), (alex, "Bo")):
        old(player, f"join {player.name}", f"new {hero} {SYSTEMS[system]['new']}", f"finish {hero} --forfeit", "sync")
    old(gm, "sync", "track Bo gold +50", "sync")
    for player in (al, alex):
        old(player, "sync")
    return gm, al, alex


@pytest.fixture
def table(gm, old, once):
    return once(lambda: started(gm, old))


def gold(person):
    return person.json("sheet Bo")["tracks"]["gold"]


@pytest.mark.parametrize("seed", [0])
@pytest.mark.parametrize("system", SYSTEMS)
def test_the_release_is_right_until_a_gm_moves_the_log_and_then_says_upgrade(gm, old, release, system, draw):
    gm, al, alex = started(gm, old, system)
    for _ in range(14):
        for person in (gm, al):
            line = random_line(draw, person, system, ["Al", "Alex"])
            release(person, line.replace("--lost-key", "--dry-run").replace("remove", "admit"))
        for _ in range(3):
            alex.attempt(random_line(draw, alex, system))
        if draw.random() < 0.5:
            alex("sync")
            old(draw.choice((gm, al)), "sync")
    old(gm, "sync")
    old(al, "sync")
    alex("sync")
    old(al, "sync")
    assert alex.json("status")["format"] == 1 and json.loads(old(al, "verify --json"))["ok"]
    assert holds(json.loads(old(al, "party --json")), alex.json("party"))
    unseen = json.loads(old(al, "note 'played offline' --json"))["id"]
    assert "must upgrade" in gm.attempt("note Onward").err
    gm("sync")
    for line in ("sync", "party", "sheet Ann", "verify", "note more"):
        assert "Upgrade Rollbook" in release(al, line).err
    synced(al, gm, alex)
    assert gm.json(f"show {unseen}")["status"] == "stands" and gm.json("party") == al.json("party")


def test_the_release_shows_nothing_of_a_campaign_that_began_later(arg, release):
    answer = release(arg, "party")
    assert (answer.code, answer.out, "uses log format 2" in answer.err) == (1, "", True)


@pytest.mark.parametrize("line", ["party", "sync", "note x --dry-run", "track Nobody gold +1", "run nothing.txt"])
def test_a_gm_who_writes_nothing_moves_nothing(table, line):
    gm = table[0]
    (gm.folder / "nothing.txt").write_text("note x --dry-run\n")
    before = gm.log()
    assert "upgrade" not in gm.attempt(line).err and gm.log() == before


def test_until_the_move_anything_newer_is_refused_with_the_reason(table):
    _, al, _ = table
    assert "takes log format 2" in al(f"show {al.forge('defer', {'moves': []})}")


@pytest.mark.parametrize("moves_first", [False, True])
def test_a_claim_made_with_the_release_on_an_old_commit_waits_for_the_votes(table, old, release, moves_first):
    gm, al, alex = table
    stranger = clone(gm, "stranger")
    stranger.git("checkout -q alone")
    old(stranger, CLAIM, "session start")
    gm("track Bo gold +1", *["sync"] * moves_first)
    stranger.git("checkout -q main")
    release(stranger, "sync")
    for person in (*synced(stranger, gm, al, alex), gm.reader()):
        assert (gold(person), person.json("status")["session"]) == (51, None)
    assert (is_gm(gm), is_gm(stranger)) == (True, False)
    for voter in (al, alex):
        voter("admit Morgan")
    for person in (*synced(al, alex, stranger, gm), gm.reader()):
        assert (gold(person), person.json("status")["session"]) == (51, 1)
    assert (is_gm(gm), is_gm(stranger), "claimed your seat" in gm.attempt("party").err) == (True, True, True)


def test_a_lone_gm_who_moves_the_log_outranks_a_recovery_that_they_had_not_seen(gm, old):
    old(gm, "init --system d20 --me Morgan", "new Bo", "track Bo gold +50")
    thief = Person(gm.root, "thief")
    thief.take_lines_from(gm)
    old(thief, CLAIM, "track Bo gold +900")
    old(gm, "track Bo gold +1", "roll d6")
    gm("track Bo gold +1")
    gm.take_lines_from(thief)
    assert (gold(gm), gold(gm.reader())) == (952, 952)
    gm("remove Morgan")
    assert (gold(gm), gold(gm.reader()), gm.json("status")["conflicts"]) == (52, 52, [])


def test_a_format_1_majority_that_is_no_longer_one(table, old, release):
    gm, al, alex = table
    old(gm, "assign Ann Al", "sync")
    heir = clone(gm, "heir")
    old(heir, CLAIM, "sync")
    old(al, "sync", "admit Morgan", "sync")
    old(heir, "sync", "session start", "sync")
    gm("award Bo 1")
    synced(gm, heir, alex)
    assert (is_gm(gm), is_gm(heir), gm.json("status")["pending"][0]["reason"]) == (True, False, "It waits for Alex.")
    alex("admit Morgan")
    synced(alex, heir)
    assert is_gm(heir) and heir.json("status")["session"] == 1


def test_a_claim_left_waiting_in_format_1_is_voted_on_in_format_2(table, old):
    gm, al, alex = table
    old(gm, "assign Ann Al", "assign Bo Alex", "sync")
    heir = clone(gm, "heir")
    old(heir, CLAIM, "sync")
    gm("sync", "note Onward")
    synced(gm, al)
    al("admit Morgan")
    synced(al, alex, heir)
    assert not is_gm(heir) and len(heir.json("status")["pending"]) == 1
    alex("admit Morgan")
    synced(alex, heir, gm)
    assert (is_gm(heir), is_gm(gm), gm.json("status")["pending"], gm.json("status")["conflicts"]) == (
        True,
        True,
        [],
        [],
    )


def test_a_recovery_made_in_format_1_keeps_its_verdict(table, old):
    gm, al, _ = table
    heir = clone(gm, "heir")
    old(heir, CLAIM, "track Bo gold +2", "sync")
    old(gm, "track Bo gold +100", "sync")
    old(heir, "sync")
    before = json.loads(old(heir, "log --limit 0 --json"))["events"]
    heir("note Onward")
    for person in synced(heir, gm, al):
        assert gold(person) == 52 and holds(before, person.json("log --limit 0")["events"][: len(before)])
    assert "no longer speaks" in gm.refused("note mine")


def test_a_gm_whom_the_release_locked_out_gets_back_in_from_an_old_commit(table, old):
    gm, al, _ = table
    thief = clone(gm, "thief")
    old(thief, CLAIM, "remove Al", "sync")
    gm("sync")
    assert not is_gm(gm)
    gm.git("checkout -q HEAD~1")
    gm("note 'My key is not lost'")
    gm.git("checkout -q main")
    synced(gm, thief, al)
    assert (is_gm(gm), is_gm(thief), al.attempt("roll d6").code) == (True, False, 0)


def test_a_removed_gm_cannot_reopen_a_recovery_once_the_log_has_moved(table, old):
    gm, al, _ = table
    old(al, "join Al --gm", "sync")
    old(gm, "sync", "admit Al", "sync")
    old(al, "sync")
    old(gm, "remove Al", "sync")
    heir = clone(gm, "heir")
    old(heir, CLAIM, "track Bo gold +2")
    heir("note Onward", "sync")
    old(al, "assign Bo Alex")
    al("note 'I moved it too'")
    heir.take_lines_from(al)
    assert (is_gm(heir), gold(heir)) == (True, 52)


def test_an_old_campaign_gets_the_latest_revision_in_one_step(gm, old):
    (gm.folder / "dear.toml").write_text('extends = "d20"\nname = "Dear"\n[attributes]\nSTR = { cost = 3 }\n')
    old(gm, "init --system d20", "new Bo", "spend Bo STR 3", "rules adopt dear.toml")
    gm("spend Bo DEX 2", "spend Bo DEX -1")
    assert "rollbook rules adopt\n" in gm.refused("spend Bo STR -3")
    assert gm.json("rules adopt")["changes"][0] == {"key": "revision", "from": 1, "to": 2}
    gm("spend Bo STR -3")
    rules = gm.json("rules show")["rules"]
    assert (gm.json("sheet Bo")["attributes"]["STR"], rules["name"], rules["attributes"]["STR"]["cost"]) == (
        10,
        "Dear",
        3,
    )
    assert "already at the latest" in gm.refused("rules adopt")


def test_what_the_release_wrote_and_never_committed_is_kept_too(table, old):
    gm = table[0]
    old(gm, "track Bo gold +5")
    gm("party")
    gm.git("reset -q --hard")
    assert gold(gm) == 55


def test_a_key_that_moved_the_log_and_became_a_players_can_be_retired(table):
    gm, al, _ = table
    al("join Al --gm", "sync")
    gm("sync", "admit Al", "remove Morgan", "join Morgan", "sync")
    clone(gm, "laptop")("join Morgan --lost-key", "sync")
    al("sync", "admit Morgan --stolen", "sync")
    gm("sync", "party")
    assert "no longer speaks" in gm.refused("note 'still here'")


@pytest.mark.parametrize(
    ("system", "lines"),
    [
        ("arg", [f"{RAGNAR} --background-points 2", "finish Ragnar --forfeit", "background Ragnar Literacy --class 2"]),
        ("fangs", [GRU, "finish Gru --forfeit", "mark Gru Climb", "improve Gru Climb", "race Gru", "damage Gru d6"]),
    ],
)
def test_rolls_that_change_a_sheet_work_under_the_old_revision(gm, old, system, lines):
    old(gm, f"init --system {system}")
    gm(*lines)
    assert (gm.json("status")["revision"], gm.json("verify")["ok"]) == (1, True)


def test_a_player_in_format_1_writes_only_what_the_release_can_read(table, old):
    gm, _, alex = table
    old(gm, "roll '2d6>=7' --dice 6,6", "roll 'd20+d4>=3' --dice 19,4", "sync")
    alex("sync")
    assert [event["total"] for event in alex.json("log --type dice")["events"]] == [0, 20]
    new_forms = ["roll 4d6k3", "roll '2d6>=7'", "roll d6 --times 2", "roll stealth +1d4", "roll stealth --times 2"]
    new_forms += ["roll d6x --hidden", "roll 'd6>4' --witness Al", "track me gold -1 HP -1", "track me HP -d6"]
    for line in (*new_forms, "new Cy Bite=2d6k1"):
        assert "format 2" in alex.refused(line), line
    for line in ("roll stealth --with advántage", "roll stealth --vs hárd"):
        assert "Did you mean" in alex.refused(line)
    alex("roll stéalth +2 rope vs 12", "roll 1d20+5 attack", "condition me Blind -2", "track me gold +1,000", "sync")
    old(gm, "sync")
    assert json.loads(old(gm, "verify --json"))["ok"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_released_campaign_fights_after_the_one_command_that_is_named(gm, old, system):
    old(gm, f"init --system {system} --me Morgan", "new Orc --npc --count 2 Axe=9 HP=9")
    gm("item npcs Axe --damage 3")
    for line in ("fight start", "attack Orc1 Orc2"):
        assert "rollbook rules adopt" in gm.refused(line)
    gm("rules adopt", "fight start", "next")
    assert gm.json("attack Orc1 Orc2 --dice 18")["hit"] and gm.json("verify")["ok"]


def test_a_skill_with_an_attributes_long_name_is_still_that_skill(gm, old):
    old(gm, "init --system arg", RAGNAR, "spend Ragnar Spirituality=1 Spinning=1 --group Social")
    old(gm, "condition Ragnar Doubt --mod -2 --skill Spirituality", "roll Ragnar Spirituality")
    assert gm.json("verify")["ok"]
