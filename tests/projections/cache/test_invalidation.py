"""The cache notices any change to the log, in the files that changed lately and in those long at rest."""

import time

import pytest


def edit(path):
    path.write_bytes(path.read_bytes().replace(b"Athletics", b"Athletica", 1))


@pytest.fixture
def rested(arg, monkeypatch):
    """A campaign of many small files, all old enough for their stamps to be trusted."""
    monkeypatch.setattr("ledger.log.files.FILE_SIZE", 1000)
    monkeypatch.setattr("projections.cache.invalidation.TIME_TO_REST", 0)
    monkeypatch.setattr("projections.cache.invalidation.MOST_RECENT_FILES", 3)
    arg("spend Ragnar Athletics 3", *["roll Ragnar Climbing"] * 20, "status")
    arg.drop_journal()
    time.sleep(0.05)
    assert len(arg.files()) > 8
    return arg


@pytest.mark.parametrize("change", [edit, lambda path: path.unlink()], ids=["edited", "deleted"])
def test_a_file_at_rest_cannot_change_unnoticed(rested, change):
    change(next(path for path in rested.files() if b'"type":"spend"' in path.read_bytes()))
    assert "rollbook repair" in rested.refused("sheet Ragnar")


def test_files_at_rest_are_not_read_and_growth_is_caught_up(rested, monkeypatch):
    other, opened = rested.reader("other"), []
    other("track Ragnar gold +4")
    (new,) = other.log().keys() - rested.log().keys()
    oldest = min(rested.files(), key=lambda path: path.stat().st_mtime_ns)
    with oldest.open("ab") as file:
        file.write(other.log()[new])
    monkeypatch.setattr("projections.cache.file.CacheFile.rebuild", None)
    assert rested.json("sheet Ragnar")["tracks"]["gold"] == 4
    monkeypatch.setattr("projections.cache.invalidation.hash_of", lambda path, size: opened.append(path))
    assert (rested.json("sheet Ragnar")["tracks"]["gold"], opened) == (4, [])
