"""Five clones play and sync in random orders, with branches, rebases, cherry-picks and squashes."""

import os

import pytest

from tests.support.histories import SYSTEMS, act
from tests.support.table import clone, publish


def commit(person):
    person.git("add -A")
    person.git("commit -q --allow-empty -m play")


def on_a_branch(person, play, draw):
    commit(person)
    person.git("checkout -q -B side")
    commits = draw.randint(1, 2)
    for _ in range(commits):
        play(person)
        commit(person)
    person.git("checkout -q main")
    play(person)
    commit(person)
    way = draw.choice(["merge", "rebase", "cherry-pick", "squash"])
    if way == "rebase":
        person.git("rebase -q main side")
        person.git("checkout -q main")
    if way == "cherry-pick":
        person.git(f"cherry-pick --keep-redundant-commits --allow-empty side~{commits}..side")
    else:
        person.git(f"merge -q --no-edit {'--squash' * (way == 'squash')} side")
        commit(person)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SIMULATIONS", "3"))))
def test_all_end_with_the_same_sheets_and_no_event_lost(gm, seed, draw):
    system = list(SYSTEMS)[seed % len(SYSTEMS)]
    gm(f"init --system {system} --me gm", *(f"new {name} {SYSTEMS[system]['new']}" for name in ("Ann", "Bo")))
    publish(gm)
    people = [gm, *(clone(gm, name) for name in ("kim", "lee", "max", "sam"))]
    for person in people[1:]:
        person(f"join {person.name}" + " --gm" * (person.name < "m"), "sync")
    gm("sync", "admit kim", "admit lee", "assign Ann max", "assign Bo sam", "sync")
    written = set()

    def play(person):
        for _ in range(draw.randint(1, 4)):
            act(draw, person, system, [one.name for one in people])
        written.update(line["id"] for line in person.lines())

    for person in people:
        person("sync")
    for _ in range(30):
        person, step = draw.choice(people), draw.random()
        play(person)
        if step < 0.4:
            person("sync")
        elif step < 0.55:
            on_a_branch(person, play, draw)
        elif step < 0.7:
            commit(person)
            person.git(f"pull -q --no-edit {draw.choice(['--rebase', '--no-rebase'])}")
            person.git("push -q")
    for person in people * 2:
        person("sync")
    fresh = clone(gm, "fresh")
    assert {line["id"] for line in fresh.lines()} >= written and fresh.json("verify")["ok"]
    for person in people:
        assert (person.json("party"), person.json("status")) == (fresh.json("party"), fresh.json("status"))
