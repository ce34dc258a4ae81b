"""No shortcut of a full replay changes a verdict: not a memo, a guess, a quick fold or the second process."""

import json
import random

import pytest

from ledger.events.counters import Track
from ledger.events.validation import INVALID_EVENT_ERRORS, validate_dice, validate_facts
from ledger.log import files as log
from ledger.log.envelope import digest, read, seal
from ledger.log.keys import Key
from projections import second_core
from projections.among import Among
from projections.records import Status
from projections.screening import Guess
from projections.throws import PACKS, Throws
from projections.timeline import Timeline
from projections.whole import read_whole
from tests.benchmarks.campaigns import Table, generate

HARSH = 'extends = "arg"\nname = "Harsh"\n[bands.success]\nsuccess = false\n'
CAMPAIGNS = pytest.mark.parametrize(("system", "writers"), [("arg", 1), ("fangs", 5), ("plain", 1)])


@pytest.fixture
def received(monkeypatch):
    """Hands every screening to a second process, and lists the blocks that came from it."""
    blocks, receive = [], second_core._received

    def noting(stream):
        for block in receive(stream):
            blocks.append(block)
            yield block

    monkeypatch.setattr(second_core, "WORTHWHILE", 0)
    monkeypatch.setattr(second_core, "HEAD_START", log.FILE_SIZE + 2000)
    monkeypatch.setattr(second_core, "_received", noting)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    return blocks


def replay_of(person):
    folder = person.folder / "log"
    return read_whole(folder, log.listing(folder), None, lambda done, total: None).replay


def rewrite(person, lines, keys):
    """Sign changed lines again, as a log whose ids and parents all hold."""
    renamed, texts = {}, []
    for line in lines:
        fields = {key: value for key, value in line.items() if key not in ("id", "sig")}
        fields["parents"] = [renamed[id] for id in line["parents"]]
        fields |= {"prev": renamed[line["prev"]]} if "prev" in line else {}
        texts.append(seal(keys[line["by"]], fields))
        renamed[line["id"]] = texts[-1][7:39].decode()
    for path in person.files():
        path.unlink()
    (person.folder / "log" / "all.jsonl").write_bytes(b"\n".join(texts) + b"\n")


def is_legal(replay, record):
    """The rule code's own word, in a view made afresh."""
    view, roll = replay.present.before(record.id), replay.facts(record)
    try:
        validate_facts(view, record.by, roll)
        validate_dice(view.rules, roll, roll.rolled)
    except INVALID_EVENT_ERRORS:
        return False
    return True


@CAMPAIGNS
def test_a_second_process_builds_the_same_cache(gm, system, writers, request):
    generate(gm.folder, gm.home, system, 1500 + 1000 * writers, writers)
    lines = ("export json", "log Ragnar --result failure --json", "verify --json")
    alone = [gm(line) for line in lines]
    blocks = request.getfixturevalue("received")
    gm.drop_cache()
    assert [gm(line) for line in lines] == alone
    assert sum(len(block.entries) for block in blocks) > 3000


def test_the_first_process_finishes_for_a_second_that_dies(gm, received, monkeypatch):
    generate(gm.folder, gm.home, "arg", 9000)
    whole, receive = gm("verify --json"), second_core._received

    def cut_short(stream):
        yield next(receive(stream))
        stream.close()

    monkeypatch.setattr(second_core, "PIPE", 4096)
    monkeypatch.setattr(second_core, "_received", cut_short)
    received.clear()
    assert (gm("verify --json"), len(received)) == (whole, 1)


def test_an_edit_in_the_second_processs_part_is_found(gm, received):
    generate(gm.folder, gm.home, "arg", 2000)
    last = gm.lines()[-1]["id"].encode()
    path = next(path for path in gm.files() if last in path.read_bytes())
    path.write_bytes(path.read_bytes().replace(b'"total":1', b'"total":2', 1))
    assert "does not match its id" in json.loads(gm.attempt("verify --json").out)["faults"][0]["message"]
    assert sum(len(block.flaws) for block in received) == 1


@CAMPAIGNS
def test_rolls_that_were_legal_once_are_judged_by_their_own_moment(gm, system, writers):
    table, draw = generate(gm.folder, gm.home, system, 3000, writers), random.Random(writers)
    lines, earlier = gm.lines(), []
    for line in lines:
        if line["type"] in ("roll", "dice"):
            earlier.append({key: line[key] for key in ("type", "facts", "rolled")})
            if draw.random() < 0.3:
                line |= draw.choice(earlier[-draw.choice((5, 50, 500)) :])
            if draw.random() < 0.05:
                line["rolled"] = draw.choice(earlier)["rolled"]
    rewrite(gm, lines, {writer.key.public: writer.key for writer in table.writers})
    replay = replay_of(gm)
    rolls = [record for record in replay.ancestry.records.values() if record.type in ("roll", "dice")]
    verdicts = [record.status is not Status.FAULT for record in rolls]
    assert verdicts == [is_legal(replay, record) for record in rolls]
    assert 200 < verdicts.count(False) < len(rolls) / 2


@pytest.mark.parametrize("system", ["arg", "fangs", "plain"])
def test_folding_one_cell_again_equals_a_revision(gm, system, monkeypatch):
    def squabble(table):
        """So little gold changes hands so often that writers keep spending the same coins."""
        seat, amount = table.random.randrange(5), table.random.randint(1, 40)
        who, writer, draw = table.party[seat], table.player(seat), table.random.random()
        if draw < 0.3:
            table.act(writer, "give", who=[who, table.party[seat - 1]], giver=who, thing="gold", amount=amount)
        elif draw < 0.4:
            table.act(table.gm, "track", who=[who], thing="gold", amount=amount - 22 or 1)
        else:
            turn(table)

    turn = Table.turn
    monkeypatch.setattr(Table, "turn", squabble)
    generate(gm.folder, gm.home, system, 3000, 5)

    def outcome():
        replay = replay_of(gm)
        statuses = {id: (one.status, one.problem) for id, one in replay.ancestry.records.items()}
        return statuses, {cell: replay.present.values[cell] for cell in replay.timeline.unsaved}

    quick = outcome()
    monkeypatch.setattr(Timeline, "fit", lambda *_: False)
    monkeypatch.setattr(Among, "fold", lambda *_: False)
    assert outcome() == quick
    assert sum(status is Status.CONFLICT for status, _ in quick[0].values()) > 3


@pytest.fixture
def harsh(ragnar):
    """A roll that succeeds under the first pack, and the same dice under a house rule that fails them."""
    (ragnar.folder / "harsh.toml").write_text(HARSH)
    ragnar("roll Ragnar Climbing --dice 19", "rules adopt harsh.toml", "roll Ragnar Climbing --dice 19")
    kind, _, hard = ragnar.lines()[-3:]
    assert (kind["rolled"][0]["success"], hard["rolled"][0]["success"]) == (True, False)
    return kind, hard


def test_a_wrong_guess_at_the_pack_decides_nothing(ragnar, harsh):
    kind, hard = harsh
    # Whoever reads the lines in order takes this undo to have brought back the first pack, but it is a fault.
    ragnar.forge("undo", {"strikes": [*hard["parents"], "0" * 32]})
    false, true = (ragnar.forge("roll", one["facts"], rolled=one["rolled"]) for one in (kind, hard))
    records = replay_of(ragnar).ancestry.records
    assert (records[false].status, records[true].status) == (Status.FAULT, Status.STANDS)


def test_the_guess_follows_undo_and_redo(ragnar, harsh, monkeypatch):
    adoption = harsh[1]["parents"][0]
    ragnar(f"undo {adoption}", "roll Ragnar Climbing", "redo", "roll Ragnar Climbing")
    proved, prove = [], Throws.prove
    monkeypatch.setattr(Throws, "prove", lambda self, line: proved.append(line.id) or prove(self, line))
    assert replay_of(ragnar).faults == []
    assert len(proved) == len(set(proved)) == 4


def test_the_guess_stays_small_whatever_is_written(arg):
    guess, (init, *_) = Guess(), arg.lines()

    def note(type, facts):
        fields = {"type": type, "facts": facts, "by": "", "at": init["at"], "clock": 2, "parents": []}
        line = read(seal(arg.key, fields))
        guess.note(line)
        return line.id

    undo = note("undo", {"strikes": [note("rules", {"pack": number}) for number in range(200)]})
    for number in range(200):
        note("undo", {"strikes": [undo, str(number)]})
    assert max(map(len, (guess.packs, guess.on, *guess.switches.values()))) == PACKS


def test_a_change_that_stays_unmerged_costs_others_nothing(ragnar, monkeypatch):
    ragnar("new Idle --npc")
    who, idle = ({one["id"]: one["name"]} for one in ragnar.json("party")["characters"])
    lines = ragnar.lines()
    texts = []

    def write(who, *parents):
        clock = 1 + max(clock for _, clock in parents)
        facts = {"text": "Onward"} if who is None else {"who": who, "thing": "gold", "amount": 1}
        fields = {"type": "note" if who is None else "track", "facts": facts, "by": ragnar.key.public}
        fields |= {"at": lines[0]["at"], "clock": clock, "parents": [id for id, _ in parents]}
        texts.append(seal(ragnar.key, fields))
        return texts[-1][7:39].decode(), clock

    ragnar("track Ragnar,Idle gold=1")
    ours = theirs = ragnar.lines()[-1]["id"], ragnar.lines()[-1]["clock"]
    write(idle, ours)
    for _ in range(400):
        ours, theirs = write(who, *{ours, theirs}), write(None, *{ours, theirs})
    (ragnar.folder / "log" / "more.jsonl").write_bytes(b"\n".join(texts) + b"\n")
    looked, cells = [], Track.cells
    monkeypatch.setattr(Track, "cells", lambda self, id: looked.append(id) or cells(self, id))
    assert replay_of(ragnar).faults == []
    assert 400 < len(looked) < 5000


@pytest.mark.parametrize("padding", [(b"", b"\r"), (b" " * 2**22, b"")], ids=["CR", "spaces"])
def test_a_line_is_the_same_line_however_it_is_read(ragnar, padding):
    """An id that covers a CR, and a line that is only too long with its padding, are both plain damage."""
    ragnar("roll Ragnar Climbing", "roll Ragnar Climbing")
    path = ragnar.files()[0]
    *rest, last = path.read_bytes().splitlines()
    last = padding[0] + last[:7] + digest(last[40:] + padding[1]).encode() + last[39:] + padding[1]
    path.write_bytes(b"\n".join([*rest, last, b""]))
    assert f"line {len(rest) + 1}" in ragnar.refused("log")
    assert "Ragnar Climbing" in ragnar("repair", "log")


def test_a_false_roll_is_told_by_its_first_fault(ragnar):
    ragnar("roll Ragnar Climbing --mod +2:rope --dice 10")
    line = ragnar.lines()[-1]
    line["facts"]["sides"][0]["value"] += 5
    stranger = Key(bytes(32))
    ids = [
        ragnar.forge("roll", line["facts"], rolled=line["rolled"], key=key, by=key.public)
        for key in (ragnar.key, stranger)
    ]
    own, other = (ragnar.json(f"show {id}")["problem"] for id in ids)
    assert own == "The sheet and the rules of that moment give: Ragnar Climbing 3 + 2 rope vs 13."
    assert "not a member" in other
