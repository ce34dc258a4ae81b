"""Five clones play and sync in random orders, with all that careless and ill-meaning people do to git and to keys."""

import os
from contextlib import nullcontext
from itertools import count
from unittest.mock import patch

import pytest

from cli.app import identity
from ledger.events.guests import guest_key
from projections.replay.records import CONFLICTING, IN_EFFECT
from tests.support.histories import SYSTEMS, act
from tests.support.replays import replay_of
from tests.support.table import Person, clone, is_gm, publish, synced

SEEDS = range(int(os.environ.get("SIMULATIONS", "1")))


def commit(person):
    person.git("add -A")
    person.git("commit -q --allow-empty -m play")


def ids_of(person):
    return {line["id"] for line in person.lines()}


class Table:
    """Max and Sam are the players. `written` has every event that any command acknowledged."""

    def __init__(self, gm, system, draw, gms=("kim", "lee")):
        self.gm, self.system, self.draw = gm, system, draw
        gm(f"init --system {system} --me gm")
        publish(gm)
        gm(*(f"new {name} {SYSTEMS[system]['new']}" for name in ("Ann", "Bo")), "sync")
        self.people = [gm, *(clone(gm, name) for name in ("kim", "lee", "max", "sam"))]
        for person in self.people[1:]:
            person(f"join {person.name}" + " --gm" * (person.name in gms), "sync")
        gm("sync", *(f"admit {name}" for name in gms), "assign Ann max", "assign Bo sam", "track purse gold=9")
        synced(*self.people)
        self.written, self.strangers, self.numbers = set(), [], count()
        # The names with which people may admit, remove and assign. With none, they leave membership alone.
        self.members = []

    def play(self, person):
        for _ in range(self.draw.randint(1, 4)):
            with self.perhaps_as_a_guest(person):
                act(self.draw, person, self.system, self.members)
            self.written |= ids_of(person)

    def perhaps_as_a_guest(self, host):
        """A host's Rollbook signs for each guest, as it does for a tap on their phone."""
        invites = [line for line in host.lines() if line["type"] == "invite" and line["by"] == host.key.public]
        if not invites or self.draw.random() < 0.6:
            return nullcontext()
        key = guest_key(host.key, self.draw.choice(invites)["facts"]["nonce"])
        return patch.multiple(identity, own_key=lambda home: key, stored_key=lambda home: key)

    def erase(self, person):
        """One of git's ways to lose work."""
        way = self.draw.choice(["reset -q --hard", "clean -qfd", "checkout -q -- .", "stash -qu", "revert", "rewind"])
        if way in ("revert", "rewind"):
            commit(person)
            self.play(person)
            commit(person)
            person.git("revert --no-edit HEAD" if way == "revert" else "reset -q --hard HEAD~1", check=False)
            person("repair")
            # Until what `repair` brought back from history is committed, erasing it calls for another repair.
            commit(person)
        else:
            person.git(way)
        self.play(person)
        if way == "stash -qu":
            person.git("stash pop -q", check=False)

    def on_a_branch(self, person):
        commit(person)
        person.git("checkout -q -B side")
        commits = self.draw.randint(1, 2)
        for _ in range(commits):
            self.play(person)
            commit(person)
        person.git("checkout -q main")
        self.play(person)
        commit(person)
        way = self.draw.choice(["merge", "rebase", "cherry-pick", "squash", "delete"])
        if way == "rebase":
            person.git("rebase -q main side")
            person.git("checkout -q main")
        if way == "cherry-pick":
            person.git(f"cherry-pick --keep-redundant-commits --allow-empty side~{commits}..side")
        elif way != "delete":
            person.git(f"merge -q --no-edit {'--squash' * (way == 'squash')} side")
            commit(person)
        person.git("branch -qD side")

    def by_plain_git(self, person):
        commit(person)
        person.git(f"pull -q --no-edit {self.draw.choice(['--rebase', '--no-rebase'])}")
        person.git("push -q")

    def usurp(self, _):
        """A stranger claims a GM's key on an old commit, uses it there, and brings in a puppet."""
        stranger = clone(self.gm, f"stranger{next(self.numbers)}")
        commits = stranger.git("rev-list --reverse HEAD").split()
        stranger.git(f"checkout -q {self.draw.choice([*commits[:2], self.draw.choice(commits)])}")
        if stranger.attempt(f"join {self.draw.choice(['gm', 'gm', 'kim'])} --gm --lost-key").code:
            return
        puppet = Person(self.gm.root, f"puppet{next(self.numbers)}")
        puppet.take_lines_from(stranger)
        puppet(f"join {puppet.name} --gm")
        stranger.take_lines_from(puppet)
        for line in (f"admit {puppet.name}", "remove max", "session start"):
            stranger.attempt(line)
        self.written |= ids_of(stranger)
        stranger.git("checkout -q main")
        stranger("sync")
        self.strangers += (stranger, puppet)

    def settled(self):
        """A fresh clone, once all have synced. Every clone must agree with it, and it must lack nothing."""
        synced(*self.people)
        # A sync can itself write an event, such as a GM's list of voters, which those who synced before it lack.
        if len({frozenset(ids_of(person)) for person in self.people}) > 1:
            synced(*self.people)
        fresh = clone(self.gm, "fresh")
        assert ids_of(fresh) >= self.written and fresh.json("verify")["ok"]
        for person in self.people:
            for line in ("party", "status", "members"):
                assert person.json(line) == fresh.json(line), line
        return fresh


@pytest.mark.parametrize("seed", SEEDS)
def test_all_end_with_the_same_sheets_and_no_event_lost(gm, seed, draw):
    table = Table(gm, list(SYSTEMS)[seed % len(SYSTEMS)], draw)
    table.members = [person.name for person in table.people]
    steps = [*[lambda person: person("sync")] * 3, table.on_a_branch, table.by_plain_git, table.erase, table.erase]
    for _ in range(24):
        person = draw.choice(table.people)
        table.play(person)
        draw.choice([*steps, table.play])(person)
    table.settled()


@pytest.mark.parametrize("seed", SEEDS)
def test_nobody_gains_a_right_without_consent(gm, seed, draw):
    table = Table(gm, list(SYSTEMS)[seed % len(SYSTEMS)], draw, gms=("kim",) if seed % 2 else ())
    before = gm.json("members")["members"]
    for step in range(12):
        person = draw.choice(table.people)
        table.play(person)
        (table.usurp if step % 3 == 0 else draw.choice([table.erase, lambda person: person("sync")]))(person)
    fresh = table.settled()
    # A GM may have invited guests.
    after = [one for one in fresh.json("members")["members"] if one["role"] != "guest"]
    roles = [[(one["key"], one["role"]) for one in members] for members in (before, after)]
    assert sorted(roles[0]) == sorted(roles[1]) and table.strangers
    for stranger in table.strangers:
        stranger.take_lines_from(fresh)
        assert not is_gm(stranger)
    # All that a stranger wrote is out of effect, and nothing that a member wrote is void.
    keys = {person.key.public for person in table.people}
    for record in replay_of(fresh).graph.ancestry.records.values():
        if record.by in keys:
            assert record.status.name != "VOID"
        elif record.type != "join":
            assert record.status not in IN_EFFECT


@pytest.mark.parametrize("seed", SEEDS)
def test_of_two_conflicting_changes_the_first_one_synced_stands(gm, seed, draw):
    table = Table(gm, list(SYSTEMS)[seed % len(SYSTEMS)], draw)
    first, second = draw.sample(table.people[:3], 2)
    gifts = [person.id(f"give purse {hero} gold 9") for person, hero in ((first, "Ann"), (second, "Bo"))]
    synced(first, second)
    shared = {id: record.status for id, record in replay_of(second).graph.ancestry.records.items()}
    assert [shared[id] in CONFLICTING for id in gifts] == [False, True]
    for _ in range(24):
        person = draw.choice(table.people)
        table.play(person)
        person.attempt(f"track purse gold {draw.choice(['+3', '-4', '-6', '-9'])}")
        if draw.random() < 0.2:
            person.attempt(f"undo {draw.choice(sorted(shared or table.written))} --cascade")
        if draw.random() < 0.6:
            person("sync")
            records = replay_of(person).graph.ancestry.records
            new = [record for id, record in records.items() if id not in shared]
            # Only an undo or a ruling may alter what became of an event that was shared before.
            if not any(record.type in ("undo", "redo", "amend") for record in new):
                assert {id: records[id].status for id in shared} == shared
            shared = {id: record.status for id, record in records.items()}
    table.settled()
