"""No shortcut of a full replay changes a verdict."""

import json
import multiprocessing
import os
import random
import time

import pytest
from msgspec.structs import replace

from ledger.events.checks import Check
from ledger.log.envelope import id_of, seal
from ledger.log.keys import Key
from ledger.refusal import Refusal
from projections.replay.fast import switch, worker
from projections.replay.fast.outcome_memo import ProvedDice
from projections.replay.records import CONFLICT, FAULT, STANDS
from tests.benchmarks.campaigns import Table, generate
from tests.support.replays import outcome_of, replay_of

HARSH = 'extends = "arg"\nname = "Harsh"\n[bands.success]\nsuccess = false\n'
CAMPAIGNS = pytest.mark.parametrize(("system", "writers"), [("arg", 1), ("fangs", 5), ("plain", 1)])


@pytest.fixture
def from_worker(monkeypatch):
    """Has a worker read even a small log, and lists the batches that came from it."""
    batches, decode = [], worker._decode

    def noting(sent):
        batches.append(decode(sent))
        return decode(sent)

    monkeypatch.setattr(switch, "WORTH_A_PROCESS", 0)
    monkeypatch.setattr(worker, "_decode", noting)
    monkeypatch.setattr("os.process_cpu_count", lambda: 2)
    return batches


def lines_in(batches):
    return [line for batch in batches for run in batch.runs for line in run.lines]


def plain_outcome(person, monkeypatch):
    """What the plain path gives, which must also be what all the shortcuts give, and all but any one."""
    outcomes = []
    for switched_off in ("all", *switch.SHORTCUTS, ""):
        monkeypatch.setenv("ROLLBOOK_PLAIN", switched_off)
        outcomes.append(outcome_of(replay_of(person)))
        assert outcomes[-1] == outcomes[0], switched_off
    return outcomes[0]


def rewrite(person, lines, keys):
    """Sign changed lines again, as a log whose ids and parents all hold."""
    renamed, texts = {}, []
    for line in lines:
        fields = {key: value for key, value in line.items() if key not in ("id", "sig")}
        fields["parents"] = [renamed[id] for id in line["parents"]]
        if "prev" in line:
            fields["prev"] = renamed[line["prev"]]
        texts.append(seal(keys[line["by"]], fields))
        renamed[line["id"]] = id_of(texts[-1])
    for path in person.files():
        path.unlink()
    (person.folder / "log" / "all.jsonl").write_bytes(b"\n".join(texts) + b"\n")


@CAMPAIGNS
def test_rolls_that_were_legal_once_are_judged_by_their_own_moment(gm, system, writers, monkeypatch, from_worker):
    table, draw = generate(gm.folder, gm.home, system, 3000, writers), random.Random(writers)
    lines, earlier, attacks = gm.lines(), [], []
    for line in lines:
        if line["type"] == "attack":
            attacks.append(line["rolled"])
            if draw.random() < 0.1:
                line["rolled"] = draw.choice(attacks)
        if line["type"] in ("roll", "dice"):
            earlier.append({key: line[key] for key in ("type", "facts", "rolled")})
            if draw.random() < 0.3:
                line |= draw.choice(earlier[-draw.choice((5, 50, 500)) :])
            if draw.random() < 0.05:
                line["rolled"] = draw.choice(earlier)["rolled"]
    rewrite(gm, lines, {writer.key.public: writer.key for writer in table.writers})
    statuses = plain_outcome(gm, monkeypatch).statuses
    assert 200 < list(statuses.values()).count(FAULT) < len(statuses) * 2 / 3
    assert len(lines_in(from_worker)) > 3000
    proved = {isinstance(line, ProvedDice) for line in lines_in(from_worker) if line.type == "attack"}
    assert proved == {True, False}


@pytest.mark.parametrize("system", ["arg", "fangs", "plain"])
def test_writers_who_keep_spending_the_same_coins(gm, system, monkeypatch):
    def squabble(table):
        seat, amount = table.random.randrange(5), table.random.randint(1, 40)
        who, writer, draw = table.party[seat], table.player(seat), table.random.random()
        if draw < 0.3:
            table.act(writer, "give", who=[who, table.party[seat - 1]], giver=who, thing="gold", amount=amount)
        elif draw < 0.4:
            table.act(table.gm, "track", who=[who], thing="gold", amount=amount - 22 or 1)
        else:
            usual_turn(table)

    usual_turn = Table.turn
    monkeypatch.setattr(Table, "turn", squabble)
    table = generate(gm.folder, gm.home, system, 2000, 5)
    outcome = plain_outcome(gm, monkeypatch)
    assert list(outcome.statuses.values()).count(CONFLICT) > 1
    # Each writer took the same lines in an order of their own, and settled after every sync.
    table.sync_all()
    assert all(outcome_of(writer.replay) == outcome for writer in table.writers)


@pytest.mark.parametrize(
    "is_forbidden",
    [
        lambda world, check: world.character(check.sides[0].who).tracks["gold"] == 0,
        lambda world, check: not world.table.playing,
        lambda world, check: check.mods,
        lambda world, check: check.entered,
    ],
    ids=["a counter", "the session", "modifiers", "real dice"],
)
def test_a_rule_that_reads_what_the_memo_leaves_out(ragnar, monkeypatch, is_forbidden):
    ragnar("track Ragnar gold=1")
    first = ragnar.id("roll Ragnar Climbing")
    ragnar("track Ragnar gold -1", "session end")
    second = ragnar.id("roll Ragnar Climbing --mod 1 --dice 5")
    usual_permit = Check.permit

    def permit(check, world, by):
        if is_forbidden(world, check):
            raise Refusal("A new rule forbids that.")
        return usual_permit(check, world, by)

    monkeypatch.setattr(Check, "permit", permit)
    statuses = plain_outcome(ragnar, monkeypatch).statuses
    assert (statuses[first], statuses[second]) == (STANDS, FAULT)


def test_dice_that_were_proved_under_another_pack_are_proved_again(ragnar, monkeypatch, from_worker):
    monkeypatch.setattr("ledger.log.files.FILE_SIZE", 1)
    (ragnar.folder / "harsh.toml").write_text(HARSH)
    ragnar("roll Ragnar Climbing --dice 19", "rules adopt harsh.toml", "roll Ragnar Climbing --dice 19")
    lenient, _, harsh = ragnar.lines()[-3:]
    assert (lenient["rolled"][0]["success"], harsh["rolled"][0]["success"]) == (True, False)
    # The worker takes this for an adoption of the first pack, but its author is a stranger, so it is a fault.
    stranger, first_pack = Key(bytes(32)), ragnar.lines()[0]["facts"]["pack"]
    decoy = ragnar.forge("rules", {"name": first_pack["name"], "pack": first_pack}, key=stranger, by=stranger.public)
    false, true = (ragnar.forge("roll", line["facts"], rolled=line["rolled"]) for line in (lenient, harsh))
    statuses = plain_outcome(ragnar, monkeypatch).statuses
    assert (statuses[false], statuses[true]) == (FAULT, STANDS)
    assert any(line.id == false and line.facts.startswith(decoy.encode()) for line in lines_in(from_worker))


def test_an_attack_that_was_proved_under_another_pack_is_proved_again(ragnar, monkeypatch, from_worker):
    monkeypatch.setattr("ledger.log.files.FILE_SIZE", 1)
    (ragnar.folder / "harsh.toml").write_text(HARSH)
    ragnar("new Rat --npc HP=50", "item Ragnar Rope --skill Climbing --damage 1", "attack Ragnar Rat --dice 16")
    hit = ragnar.lines()[-1]
    ragnar("rules adopt harsh.toml")
    stranger, first_pack = Key(bytes(32)), ragnar.lines()[0]["facts"]["pack"]
    ragnar.forge("rules", {"name": first_pack["name"], "pack": first_pack}, key=stranger, by=stranger.public)
    false = ragnar.forge("attack", hit["facts"], rolled=hit["rolled"])
    statuses = plain_outcome(ragnar, monkeypatch).statuses
    assert (statuses[hit["id"]], statuses[false]) == (STANDS, FAULT)
    assert any(line.id == false and isinstance(line, ProvedDice) for line in lines_in(from_worker))


def test_the_first_process_finishes_for_a_worker_that_is_killed_while_sending(gm, from_worker, monkeypatch):
    generate(gm.folder, gm.home, "arg", 9000)
    whole, batch_count, decode = gm("verify --json"), len(from_worker), worker._decode

    def kill_workers(sent):
        # By then the pipe is full, and the worker is part of the way through a batch.
        time.sleep(0.3)
        for child in multiprocessing.active_children():
            child.kill()
        return decode(sent)

    monkeypatch.setattr(worker, "_decode", kill_workers)
    from_worker.clear()
    assert gm("verify --json") == whole
    assert 0 < len(from_worker) < batch_count


def test_a_worker_leaves_nothing_behind(arg, from_worker):
    variables = dict(os.environ)
    replay_of(arg)
    assert from_worker and (dict(os.environ), multiprocessing.active_children()) == (variables, [])


def test_a_rule_by_which_the_dice_change_a_sheet(ragnar, monkeypatch):
    ragnar("roll Ragnar Climbing --dice 19")
    monkeypatch.setattr(Check, "cells", lambda check, id: tuple(check.actors()) if check.rolled else ())
    monkeypatch.setattr(Check, "evolve", lambda check, cell, character, *_: replace(character, name="Marked"))
    assert "Marked" in [value.name for value in plain_outcome(ragnar, monkeypatch).cells.values()]


def test_an_edit_in_the_workers_part_is_found(gm, from_worker):
    generate(gm.folder, gm.home, "arg", 2000)
    last = gm.lines()[-1]["id"].encode()
    path = next(path for path in gm.files() if last in path.read_bytes())
    path.write_bytes(path.read_bytes().replace(b'"total":1', b'"total":2', 1))
    assert "does not match its id" in json.loads(gm.attempt("verify --json").out)["faults"][0]["message"]
    assert sum(len(batch.flaws) for batch in from_worker) == 1


def test_a_false_roll_is_told_by_its_first_fault(ragnar):
    ragnar("roll Ragnar Climbing --mod +2:rope --dice 10")
    line = ragnar.lines()[-1]
    line["facts"]["sides"][0]["value"] += 5
    keys = ragnar.key, Key(bytes(32))
    ids = [ragnar.forge("roll", line["facts"], rolled=line["rolled"], key=key, by=key.public) for key in keys]
    ragnar.drop_cache()
    own, strangers = (ragnar.json(f"show {id}")["problem"] for id in ids)
    assert own == "The sheet and the rules of that moment give: Ragnar Climbing 3 + 2 rope vs 13."
    assert "not a member" in strangers
