"""Each row of the trust table, with the forged lines built by hand."""

import json
import os
import sys

import pytest
from msgspec import Raw

from cli.app.appender import compose
from cli.app.campaign import now
from ledger.events.joining import Admit, Join
from ledger.log.envelope import digest, id_of
from ledger.log.keys import Key
from tests.support.table import Person, clone, exchange


def faults(person, options=""):
    answer = person.attempt(f"verify {options} --json")
    found = json.loads(answer.out)["faults"]
    assert answer.code == bool(found)
    return [fault["message"] for fault in found]


def push(person):
    person.git("add -A")
    person.git("commit -qm tampered")
    person.git("push -q")


def rewrite(person, id, change):
    person.drop_journal()
    for path in person.files():
        lines = path.read_bytes().splitlines(keepends=True)
        path.write_bytes(b"".join(change(line) if line[7:39].decode() == id else line for line in lines))


def with_new_id(line):
    return line[:7] + digest(line[40:].rstrip()).encode() + line[39:]


def who(person):
    return {person.json("sheet Ragnar")["id"]: "Ragnar"}


def plays_on(gm, *others):
    gm("track Ragnar arrows +1", "sync")
    for person in others:
        person("sync")
        assert person.json("party") == gm.json("party")
    assert faults(gm) == faults(clone(gm, "newcomer")) == []


def test_an_edited_line(pair):
    gm, alex = pair
    roll = alex.id("roll Ragnar Climbing --dice 2")
    alex("sync")
    rewrite(alex, roll, lambda line: line.replace(b'"dice":[2]', b'"dice":[19]'))
    assert "does not match its id" in faults(alex)[0]
    push(alex)
    assert "rollbook repair" in gm.attempt("sync").err
    gm("repair")
    assert gm.json(f"show {roll}")["dice"] == [2]
    plays_on(gm, alex)


@pytest.mark.parametrize("last", [True, False])
def test_an_edited_line_with_its_id_recomputed(pair, last):
    _, alex = pair
    gold = alex.id("track Ragnar gold +1")
    if not last:
        alex("roll d6")
    rewrite(alex, gold, lambda line: with_new_id(line.replace(b'"amount":1', b'"amount":9')))
    found = faults(alex)
    assert "signature" in found[0] and (last or "missing" in found[1])
    assert "damaged" in alex.refused("sheet Ragnar")


def test_writing_as_someone_else_is_not_vouched_for_by_being_a_parent(pair):
    gm, alex = pair
    facts = {"who": who(alex), "target": "PHY", "kind": "attribute", "amount": 5}
    first = alex.forge("adjust", facts, by=gm.key.public)
    alex.forge("adjust", facts, by=gm.key.public, prev=first)
    alex.forge("note", {"text": "I saw the GM do it"})
    assert sum("signature" in message for message in faults(alex)) == 2


def test_removing_ones_own_last_events(pair):
    gm, alex = pair
    roll = alex.id("roll Ragnar Climbing --dice 2")
    alex("sync")
    rewrite(alex, roll, lambda line: b"")
    assert "rollbook repair" in alex.refused("sync")
    push(alex)
    assert "lacks 1 committed event" in gm.attempt("sync").err
    assert "was committed" in faults(gm)[0]
    assert gm.json("repair")["restored"] == [roll]
    plays_on(gm, alex)


def test_dropping_an_event_inside_a_merge_commit(pair):
    _, alex = pair
    alex.git("checkout -qb side")
    roll = alex.id("roll Ragnar Climbing --dice 2")
    alex.git("add -A")
    alex.git("commit -qm roll")
    alex.git("checkout -q main")
    alex.git("merge -q --no-ff -s ours --no-edit side")
    assert roll[:7] in faults(alex)[0]


def test_rewriting_git_history_shows_only_to_those_who_saw_it(pair):
    gm, alex = pair
    roll = alex.id("roll Ragnar Climbing --dice 2")
    alex("sync")
    gm("sync")
    head = gm.json("verify")["head"]
    alex.git("reset -q --hard HEAD~1")
    alex.git("push -q --force")
    fresh = clone(gm, "fresh")
    assert faults(fresh) == []
    assert "is not in the log" in faults(fresh, f"--expect {head}")[0]
    gm("sync")
    fresh("sync", f"show {roll}", f"verify --expect {head}")


def test_a_signed_event_that_the_role_or_the_rules_forbid(pair):
    gm, alex = pair
    roll = alex.id("roll Ragnar Climbing --dice 2")
    before, honest = alex.json("sheet Ragnar"), alex.lines()[-1]
    better = {"sides": [honest["facts"]["sides"][0] | {"value": 9}]}
    forged = [
        alex.forge("adjust", {"who": who(alex), "target": "PHY", "kind": "attribute", "amount": 5}),
        alex.forge("spend", {"who": who(alex), "points": {"Athletics": 11}}),
        alex.forge("roll", better, rolled=[honest["rolled"][0] | {"total": 11}]),
        alex.forge("roll", honest["facts"], rolled=[honest["rolled"][0] | {"result": "success", "success": True}]),
        alex.forge("undo", {"strikes": [roll]}),
        alex.forge("format", {"version": 3}),
        alex.forge("teleport", {}),
    ]
    alex("sync")
    assert gm.json("sync")["displaced"] == forged
    assert gm.json("sheet Ragnar") == before | {"not_in_effect": [*forged[:4], forged[6]]}
    assert not gm.json(f"show {roll}")["undone"]
    assert [one["id"] for one in gm.json("status")["faults"]] == forged and len(faults(gm)) == 7
    assert gm.json(f"replay {forged[3]}")["matches"] is False
    gm(*(f"undo {id}" for id in forged))
    plays_on(gm, alex)


def test_a_witnessed_roll_cannot_be_steered(pair):
    gm, alex = pair
    call = alex.id("roll Ragnar Climbing --witness Morgan")
    assert "cannot witness your own" in alex.refused("roll Ragnar Climbing --witness Alex")
    own_answer = alex.forge("answer", {"about": call, "share": "0" * 64})
    alex("sync")
    gm("sync")
    assert "waits for Alex" in gm.json("status")["pending"][0]["reason"]
    alex("sync")
    opening, dice = (
        next(line for line in alex.lines() if line["type"] == "opening"),
        alex.json(f"show {call}")["dice"],
    )
    chosen = json.loads(json.dumps(opening["facts"]))
    chosen["roll"]["facts"]["rolled"][0]["dice"] = [dice[0] % 18 + 2]
    forged = [
        alex.forge("opening", facts, opening["parents"]) for facts in (chosen, opening["facts"] | {"share": "1" * 64})
    ]
    assert {one["id"] for one in alex.json("status")["faults"]} == {own_answer, *forged}
    assert (alex.json(f"show {call}")["dice"], alex.json("status")["pending"]) == (dice, [])


def test_a_hidden_roll_is_nowhere_until_revealed_and_opens_to_nothing_else(pair):
    gm, alex = pair
    gm("session start")
    secret = gm.id("roll Ragnar Navigation --mod 3:starlight --dice 17 --hidden -m whisper")
    other = gm.id("note 'the starlight butler' --hidden")
    shown = [
        gm(line) for line in ("session end --json", "stats --json", "export json", "export md", "sync", "report site")
    ]
    stored = [path.read_bytes() for root in (gm.home, gm.folder / "site") for path in root.rglob("*") if path.is_file()]
    alex("sync")
    shown += [gm.git("log -p"), alex("log --json"), alex(f"show {secret}")]
    assert not any(word in text for word in (b"starlight", b"whisper") for text in (*stored, *map(str.encode, shown)))
    assert len({len(line["facts"]["sealed"]) for line in gm.lines() if line["type"] == "hidden"}) == 1
    assert gm.json(f"show {secret}")["dice"] == [17]
    assert "Only Morgan" in alex.refused(f"reveal {secret}")
    gm(f"reveal {secret}", "sync")
    alex("sync")
    assert (alex.json(f"show {secret}")["note"], "butler" in alex(f"show {other}")) == ("whisper", False)
    honest = gm.lines()[-1]
    honest["facts"]["secret"]["facts"]["rolled"][0] |= {"dice": [18], "total": 21, "margin": 6}
    gm.forge("reveal", honest["facts"], honest["parents"])
    assert "not what was hidden" in faults(gm)[0] and gm.json(f"show {secret}")["dice"] == [17]


@pytest.mark.parametrize("taking", ["remove Alex", "assign Ragnar Morgan"])
def test_backdating_gains_nothing(pair, taking):
    gm, alex = pair
    alex("track Ragnar gold +1", "sync")
    gm("sync")
    earlier = [gm.lines()[-2]["id"]]
    gm(*["roll d6"] * 3, taking, "sync")
    alex("sync")
    assert alex.refused("track Ragnar gold +1")
    backdated = alex.forge("track", {"who": who(alex), "thing": "gold", "amount": 99, "new": True}, earlier)
    exchange(gm, alex)
    for person in (gm, alex, gm.reader()):
        assert person.json("sheet Ragnar")["tracks"] == {"gold": 1}
        assert [(one["id"], one["status"]) for one in person.json("status")["conflicts"]] == [(backdated, "void")]


def test_a_removed_gm_cannot_act_through_a_backdated_puppet(pair):
    gm, alex = pair
    alex("join Alex --gm", "sync")
    gm("sync", "admit Alex", "sync")
    alex("sync")
    assert "longer than you" in alex.refused("remove Morgan")
    gm("remove Alex")
    puppet = Person(gm.root, "puppet")
    puppet.take_lines_from(alex)
    puppet("join Puppet --gm")
    exchange(alex, puppet)
    alex("admit Puppet")
    exchange(alex, puppet)
    puppet("adjust Ragnar PHY +9 -m mine")
    exchange(gm, puppet)
    for person in (gm, puppet, gm.reader()):
        assert person.json("sheet Ragnar")["attributes"]["PHY"] == 4
        assert [one["name"] for one in person.json("members")["members"]] == ["Morgan"]


def test_a_lone_gm_recovers_at_once_or_carries_the_key_over(arg):
    laptop, heir = Person(arg.root, "laptop"), Person(arg.root, "heir")
    laptop.take_lines_from(arg)
    heir.take_lines_from(arg)
    assert "not a whole" in laptop.refused("key import", arg("key export")[:-3].encode())
    assert laptop.attempt("key import", arg("key export").encode()).code == 0
    assert laptop.json("session start")["by"] == "Morgan"
    heir("join Morgan --gm --lost-key", "session start")
    assert "lost key" in heir("members") and "lost key" in heir("verify")


def test_what_a_player_may_not_do(pair):
    gm, alex = pair
    gm("new Gob --npc", "note mine", "sync")
    alex(
        "sync",
        "spend Ragnar Athletics 1",
        "undo",
        "redo",
        "finish Ragnar --forfeit",
        "roll Ragnar Hiding --vs Gob:Searching",
    )
    lines = [
        "undo",
        "award Ragnar Climbing 1",
        "adjust Ragnar PHY +1 -m x",
        "amend --mod 1",
        "session start",
        "new Orc --npc",
    ]
    lines += ["assign Gob Alex", "remove Morgan", "roll Gob Hiding", f"undo {gm.lines()[-1]['id']}", "track Gob HP=1"]
    assert [line for line in lines if "GM" not in alex.refused(line)] == []


def test_a_second_first_event(pair):
    gm, alex = pair
    rival = Person(gm.root, "rival")
    rival("init --system fangs", *["roll d6"] * 12)
    (alex.folder / "log" / "a.jsonl").write_bytes(b"".join(rival.log().values()))
    push(alex)
    assert "second first event" in gm.attempt("sync").err
    assert len(gm.json("repair")["set_aside"]) == 13
    plays_on(gm, alex)


@pytest.mark.skipif(os.name == "nt", reason="links need privileges on Windows")
def test_a_link_in_the_log_is_never_followed(pair):
    gm, alex = pair
    (gm.root / "private").write_text("top secret\n")
    (alex.folder / "log" / "link.jsonl").symlink_to(gm.root / "private")
    push(alex)
    message = gm.attempt("sync").err
    assert "link.jsonl" in message and "secret" not in message
    gm("repair")
    plays_on(gm, alex)
    assert (gm.root / "private").read_text() == "top secret\n"


@pytest.mark.parametrize(
    "junk",
    [b"junk\n", b"<<<<<<< HEAD\n", b"\xff\xfe\n", b"[" * 100_000 + b"\n", b"x" * 5_000_000 + b"\n"],
    ids=range(5),
)
def test_after_a_junk_line_the_table_plays_on(pair, junk):
    gm, alex = pair
    with alex.files()[0].open("ab") as file:
        file.write(junk)
    push(alex)
    uncommitted = gm.id("roll d6")
    assert "rollbook repair" in gm.attempt("sync").err
    gm("repair", f"show {uncommitted}")
    plays_on(gm, alex)


def test_accepting_a_loss_takes_a_gm(pair):
    gm, alex = pair
    lost = alex.id("spend Ragnar Athletics 6")
    rests, _ = alex.id("spend Ragnar Swimming 7"), alex("track Ragnar gold +1")
    rewrite(alex, lost, lambda line: b"")
    assert "only a GM may accept a loss" in alex.refused("repair")
    push(alex)
    gm.attempt("sync")
    assert gm.json("repair")["lost"] == [lost]
    assert ([one["id"] for one in gm.json("status")["faults"]], gm.json("sheet Ragnar")["tracks"]) == (
        [rests],
        {"gold": 1},
    )
    gm(f"undo {rests}")
    plays_on(gm, alex)


def test_a_repair_does_not_excuse_removing_a_valid_event(pair):
    gm, alex = pair
    removal = gm.id("adjust Ragnar PHY -1 -m curse")
    gm("sync")
    alex("sync")
    (text,) = (text for data in alex.log().values() for text in data.split(b"\n") if text[7:39].decode() == removal)
    rewrite(alex, removal, lambda line: b"")
    alex.forge("repair", {"aside": [digest(text)]})
    push(alex)
    assert "lacks 1 committed event" in gm.attempt("sync").err
    assert gm.json("repair")["restored"] == [removal]


def usurp(person):
    """A claim on the GM's key, backdated to before anyone could vote on it."""
    root = person.lines()[0]["id"]
    return person.forge("claim", {"seat": root, "name": "Morgan", "follows": [root]}, [root])


def test_a_void_gm_cannot_accept_a_loss(pair):
    gm, _ = pair
    lost = gm.id("adjust Ragnar PHY -1 -m curse")
    gm("roll d6", "sync")
    eve = clone(gm, "eve")
    eve.forge("repair", {"lost": [lost]}, [usurp(eve)])
    rewrite(eve, lost, lambda line: b"")
    assert "missing" in eve.refused("party")


def test_a_long_chain_of_void_grants(pair):
    eve = clone(pair[0], "eve")
    last, key, voter, clock = usurp(eve), eve.key, eve.lines()[0]["id"], 2
    texts = []
    for number in range(400):
        new = Key(number.to_bytes(32))
        for signer, facts in (
            (new, Join(name=f"P{number}", gm=True)),
            (key, Admit(key=new.public, voter=voter, name=f"P{number}", carries=True)),
        ):
            texts.append(compose(signer, facts, "", now(), clock := clock + 1, [last], ""))
            last = id_of(texts[-1])
        key, voter = new, id_of(texts[-2])
    (eve.folder / "log" / "chain.jsonl").write_bytes(b"\n".join([*texts, b""]))
    assert [one["name"] for one in eve.json("members")["members"]] == ["Morgan", "Alex"]
    assert eve.json("status")["faults"] == []


def test_an_unrelated_history_cannot_take_the_campaigns_place(pair):
    gm, alex = pair
    eve = Person(gm.root, "eve")
    eve("init --system arg --me Eve", "sync")
    eve.forge("repair", {"aside": [digest(text) for data in gm.log().values() for text in data.splitlines()]})
    eve.git("add -A")
    eve.git("commit -qm mine")
    eve.git("pull -q --no-rebase --no-edit --allow-unrelated-histories ../remote.git main")
    eve.git("push -q ../remote.git main")
    assert "another campaign" in gm.attempt("sync").err
    gm("repair", "sync")
    alex("sync")
    fresh = clone(gm, "fresh")
    assert "--root" in fresh.refused("members")
    fresh(f"repair --root {gm.json('log --type init')['events'][0]['id'][:10]}")
    assert fresh.json("members") == alex.json("members") == gm.json("members")


def test_a_shallow_clone_follows_the_repair_and_says_what_it_cannot_check(pair):
    gm, _ = pair
    eve, shallow = Person(gm.root, "eve"), Person(gm.root, "shallow")
    eve("init --system arg --me Eve")
    gm.take_lines_from(eve)
    gm("repair", "sync")
    shallow.git(f"clone -q --depth 1 {(gm.root / 'remote.git').as_uri()} .")
    assert (shallow.json("members"), shallow.json("verify")["history"]) == (gm.json("members"), "shallow")


@pytest.mark.parametrize("parent", ["", "a" * 81])
def test_a_parent_that_is_no_id(pair, parent):
    _, alex = pair
    alex.forge("note", {"text": "x"}, [parent], clock=1000)
    assert "not an id" in alex.refused("party")
    alex("repair", "verify")


def test_more_junk_than_one_repair_can_list(arg, monkeypatch):
    monkeypatch.setattr("cli.app.repair.HASHES_PER_EVENT", 40)
    (arg.folder / "log" / "junk.jsonl").write_text("".join(f"{number}\n" for number in range(100)))
    assert [one["line"] for one in arg.json("repair")["set_aside"]] == list(range(1, 101))
    assert arg.json("verify")["events"] == 5


@pytest.mark.parametrize(("depth", "damaged"), [(399, False), (400, True)])
def test_how_deep_a_line_may_nest_is_fixed(arg, depth, damaged):
    arg.forge("note", Raw(b"[" * depth + b"]" * depth))
    assert ("Damaged" in faults(arg)[0], arg.attempt("party").code) == (damaged, damaged)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_a_file_name_that_is_not_text(arg):
    (arg.folder / "log" / os.fsdecode(b"\xff.jsonl")).touch()
    assert arg.json("party")["characters"] and arg.json("sync")["committed"] == 2
