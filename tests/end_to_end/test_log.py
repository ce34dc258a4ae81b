"""The log on disk, under crashes, editors and bit rot."""

import os
import stat
import sys

import pytest

from ledger.log import files as log
from tests.support.replays import reader_of

# `make soak` tries every bit and every cut. Otherwise it is one bit of each byte, and every fifth cut.
EXHAUSTIVE = "FUZZ" in os.environ


@pytest.fixture
def small(gm):
    gm("init --system plain", "new Mira DEX=3", 'roll Mira DEX -m \'an "Å\\\\" ,"sig":" note\'', "track Mira gold +2")
    return gm


def test_an_append_cut_at_any_byte_loses_no_acknowledged_event(small):
    (path,) = small.files()
    acknowledged = path.read_bytes()
    small("""note 'cut "Å" ,"sig":"short'""")
    whole = path.read_bytes()
    sizes = range(len(acknowledged), len(whole) + 1)
    for size in sizes if EXHAUSTIVE else [*sizes[:-4:5], *sizes[-4:]]:
        path.write_bytes(whole[:size])
        small.drop_journal()
        small("track Mira gold +1")
        assert small.json("sheet Mira")["tracks"]["gold"] == 3
        found = reader_of(small)
        assert (found.damage(), len(found.graph.ancestry.records)) == ([], 5 + (size >= len(whole) - 1))
        assert path.read_bytes().startswith(whole[:size])
        for other in small.files():
            if other != path:
                other.unlink()


def test_any_flipped_bit_is_caught(small):
    (path,) = small.files()
    whole = path.read_bytes()
    for index in range(len(whole)):
        for bit in range(8) if EXHAUSTIVE else [index % 8]:
            path.write_bytes(whole[:index] + bytes([whole[index] ^ 1 << bit]) + whole[index + 1 :])
            assert reader_of(small).damage(), (index, bit)


def test_damage_stops_every_command_with_the_file_and_line(small):
    (path,) = small.files()
    before = path.stat()
    small.drop_journal()
    path.write_bytes(path.read_bytes().replace(b'"amount":2', b'"amount":9'))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    for line in ("sheet Mira", "roll d6", "log"):
        message = small.refused(line)
        assert f"log/{path.name}, line 4" in message and "rollbook repair" in message


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\n\n \n"),
        lambda data: data.rstrip(b"\n"),
        lambda data: b"".join(reversed(data.splitlines(keepends=True))),
        lambda data: data + data,
    ],
    ids=["crlf", "bom", "blank lines", "no last LF", "reversed", "doubled"],
)
def test_what_an_editor_or_a_merge_does_is_harmless(small, resave):
    before = small.everything()
    (path,) = small.files()
    path.write_bytes(resave(path.read_bytes()))
    assert small.everything() == before
    small("track Mira gold +1")
    assert (small.json("verify")["events"], small.json("sheet Mira")["tracks"]["gold"]) == (5, 3)


def test_only_lf_ends_a_line(small):
    small(["note", "one\u2028two\x85three\rfour\nfive"])
    assert small.reader().json("show last")["facts"]["text"] == "one\u2028two\x85three\rfour\nfive"


def test_a_copied_folder_and_a_full_file_start_new_files(small, monkeypatch):
    copy = small.reader()
    copy("roll d6")
    assert (len(small.files()), len(copy.files())) == (1, 2)
    monkeypatch.setattr(log, "FILE_SIZE", 1000)
    small("roll d6", "roll d6")
    assert len(small.files()) == 2


def test_an_event_is_flushed_before_it_is_reported(small, monkeypatch):
    flushed, fsync = [], os.fsync

    def watch(descriptor):
        flushed.append((os.fstat(descriptor).st_size, sys.stdout.getvalue()))
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", watch)
    small("roll d6")
    assert flushed == [(small.files()[0].stat().st_size, "")]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_the_key_is_private_and_stays_out_of_the_campaign(small):
    assert stat.S_IMODE((small.home / "identity" / "key").stat().st_mode) == 0o600
    assert small.key.seed.hex().encode() not in b"".join(small.log().values())
    assert "inside a campaign" in small.refused("key export -o mine.key")
    small.home = small.folder / "home"
    assert "ROLLBOOK_HOME is inside" in small.refused("roll d6")
