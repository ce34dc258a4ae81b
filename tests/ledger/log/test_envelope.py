import json
from datetime import UTC, datetime
from hashlib import sha256

import pytest

from ledger import limits
from ledger.log.envelope import is_excessive, is_unfinished, read, seal, signature_holds
from ledger.log.keys import Key

KEY, OTHER_KEY = Key(b"a" * 32), Key(b"b" * 32)
NOON = datetime(2031, 1, 1, 12, tzinfo=UTC)


def sealed(**fields):
    usual = {"type": "note", "facts": {"text": "Rain"}, "by": KEY.public, "at": NOON, "clock": 2, "parents": ["a"]}
    return seal(KEY, usual | fields)


def test_a_sealed_line_reads_back():
    line = read(sealed(note="Å"))
    assert (line.type, bytes(line.facts), line.note) == ("note", b'{"text":"Rain"}', "Å")
    assert (line.by, line.at, line.clock, line.parents, line.prev) == (KEY.public, NOON, 2, ("a",), "")


def test_the_id_comes_first_and_is_the_hash_of_the_rest():
    text = sealed()
    first, *_, last = json.loads(text)
    assert (first, last) == ("id", "sig")
    assert read(text).id == sha256(text[40:]).hexdigest()[:32]


def test_an_edited_line_matches_neither_its_id_nor_its_signature():
    edited = sealed().replace(b"Rain", b"Snow")
    assert "does not match its id" in read(edited)
    assert not signature_holds(edited, KEY.public)


def test_a_signature_holds_only_for_its_author():
    text = sealed()
    assert signature_holds(text, KEY.public)
    assert not signature_holds(text, OTHER_KEY.public)
    assert not signature_holds(text, "not base64")
    assert not signature_holds(text[:-1], KEY.public)


def test_a_key_has_one_spelling():
    # The last digit of a key's base64 has two spare bits, so the next digit decodes to the same key.
    respelled = KEY.public[:-2] + chr(ord(KEY.public[-2]) + 1) + "="
    assert not signature_holds(sealed(), respelled)


def test_a_derived_secret_depends_on_the_key_the_purpose_and_the_subject():
    secrets = {KEY.derive("roll", "a"), KEY.derive("roll", "b"), KEY.derive("hide", "a"), OTHER_KEY.derive("roll", "a")}
    assert len(secrets) == 4
    assert Key(KEY.seed).derive("roll", "a") in secrets


@pytest.mark.parametrize("fields", [{"clock": 0}, {"at": datetime(2031, 1, 1)}, {"extra": 1}, {"parents": "a"}])
def test_a_line_with_a_bad_field_is_not_an_event(fields):
    assert read(sealed(**fields)).startswith("it is not an event")


def test_a_line_is_unfinished_until_its_last_byte():
    text = sealed(note=',"sig":"' + "x" * 100)
    assert [size for size in range(len(text) + 1) if not is_unfinished(text[:size])] == [len(text)]


def test_depth_is_limited_and_brackets_in_text_do_not_count():
    def nested(depth):
        return b"[" * depth + b"]" * depth + b" []"

    assert not is_excessive(nested(limits.DEPTH))
    assert "nested over 400 deep" in read(nested(limits.DEPTH + 1))
    assert read(sealed(note='"' + "[" * 1000)).note == '"' + "[" * 1000


def test_length_is_limited():
    assert not is_excessive(b"x" * limits.LINE)
    assert "longer than 4,194,304 bytes" in read(b"x" * (limits.LINE + 1))
