"""Merging is linear. The work is counted in folds, so no clock is needed."""

import pytest

from projections.replay.folding import Folding
from tests.benchmarks import shapes
from tests.benchmarks.campaigns import Table
from tests.support.replays import replay_of
from tests.support.table import Person


@pytest.mark.parametrize("play", shapes.APART.values(), ids=shapes.APART)
def test_five_times_the_play_apart_takes_five_times_the_folds(tmp_path, play, monkeypatch):
    folds, fold = [], Folding.fold
    monkeypatch.setattr(Folding, "fold", lambda *arguments: folds.append(None) or fold(*arguments))
    monkeypatch.setenv("ROLLBOOK_PLAIN", "all")

    def folds_for(size):
        person = Person(tmp_path, f"gm{size}")
        table = Table(person.folder, "plain", 2, seed=1)
        play(table, size)
        table.save(person.home)
        folds.clear()
        replay_of(person)
        return len(folds)

    few, many = folds_for(100), folds_for(500)
    assert 500 < many < 6 * few
