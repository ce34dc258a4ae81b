import os
import re
import stat

import pytest

from ledger.log import files
from ledger.refusal import Refusal

FINISHED_LINE = b'{"id":"1","sig":"' + b"s" * 88 + b'"}'
posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits, and restricts links")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "log").mkdir()
    return tmp_path / "log"


@pytest.fixture
def path(folder):
    return folder / "gm.jsonl"


def fill_the_disk(monkeypatch):
    def fail(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", fail)


def test_a_listing_has_only_log_files_in_order_of_name(folder):
    for name, data in {"b.jsonl": b"12", "a.jsonl": b"1", "notes.txt": b""}.items():
        (folder / name).write_bytes(data)
    (folder / "c.jsonl").mkdir()
    stamps = files.listing(folder)
    assert list(stamps) == ["a.jsonl", "b.jsonl", "c.jsonl"]
    assert [stamp.regular for stamp in stamps.values()] == [True, True, False]
    assert stamps["b.jsonl"].size == 2


@posix_only
def test_links_are_not_followed(tmp_path, folder, path):
    path.write_bytes(b"kept")
    (tmp_path / "link").symlink_to(folder)
    (tmp_path / ".gitattributes").symlink_to(path)
    with pytest.raises(Refusal, match="is a link"):
        files.listing(tmp_path / "link")
    with pytest.raises(Refusal, match="is a link"):
        files.declare_attributes(tmp_path)
    assert path.read_bytes() == b"kept"


@pytest.mark.parametrize(("before", "kept"), [(b"", b""), (b"*.png -text", b"*.png -text\n"), (b"a\n", b"a\n")])
def test_attributes_are_declared_once_on_a_line_of_their_own(tmp_path, before, kept):
    (tmp_path / ".gitattributes").write_bytes(before)
    files.declare_attributes(tmp_path)
    files.declare_attributes(tmp_path)
    assert (tmp_path / ".gitattributes").read_bytes() == kept + b"log/*.jsonl -text merge=union\n"


def test_cleaning_removes_what_an_editor_adds_unless_the_line_is_too_long():
    assert files.clean(b"\xef\xbb\xbf {} \t\r") == b"{}"
    too_long = b"{}" + b" " * files.STORED
    assert files.clean(too_long) == too_long


def test_blocks_end_with_whole_lines(path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK", 5)
    path.write_bytes(b"one\ntwo\nthree\nfour\n")
    assert list(files.blocks(path, 0, 19)) == [(0, b"one\ntwo\n"), (8, b"three\n"), (14, b"four\n")]
    assert list(files.blocks(path, 4, 14)) == [(4, b"two\nthree\n")]
    assert files.line_ends(path, 4, 18) == 2


def test_a_line_past_the_limit_is_cut_short_and_the_next_keeps_its_offset(path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK", 4)
    monkeypatch.setattr(files, "STORED", 5)
    path.write_bytes(b"x" * 30 + b"\nok\n")
    assert list(files.blocks(path, 0, 34)) == [(0, b"x" * 10), (31, b"ok\n")]


@pytest.mark.parametrize(
    ("last", "texts", "offsets"),
    [
        (b"", [b"one"], [1000, 1004]),
        (FINISHED_LINE[:-1], [b"one"], [1000, 1004]),
        (FINISHED_LINE, [b"one", FINISHED_LINE], [1000, 1004, 1112]),
    ],
    ids=["nothing", "interrupted", "finished"],
)
def test_a_last_line_with_no_lf_counts_only_if_it_is_finished(path, last, texts, offsets):
    size = path.write_bytes(b"one\n" + last)
    assert list(files.batches(path, 0, size, base=1000)) == [(texts, offsets)]


@pytest.mark.parametrize(("author", "stem"), [("Åsa O'Neil", "saoneil"), ("ÅÄÖ", "member"), ("X" * 30, "x" * 20)])
def test_a_file_name_is_lower_case_ascii(author, stem):
    assert re.fullmatch(stem + r"-[0-9a-f]{12}\.jsonl", files.file_name(author))


def test_an_append_that_fails_leaves_the_file_as_it_was(path, monkeypatch):
    files.append(path, b"one\n")
    files.append(path, b"two\n")
    fill_the_disk(monkeypatch)
    with pytest.raises(OSError, match="No space"):
        files.append(path, b"three\n")
    assert path.read_bytes() == b"one\ntwo\n"


def test_a_file_is_replaced_whole_or_not_at_all(folder, path, monkeypatch):
    files.create(path, iter([b"one\n", b"two\n"]))
    fill_the_disk(monkeypatch)
    with pytest.raises(OSError, match="No space"):
        files.create(path, b"three\n")
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == {"gm.jsonl": b"one\ntwo\n"}


@posix_only
def test_a_file_can_be_created_private(path):
    files.create(path, b"secret", 0o600)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
