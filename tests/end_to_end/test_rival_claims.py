"""A GM has recovered their seat, and someone then backdates a claim to before that."""

import pytest

from tests.support.table import Person, exchange, is_gm

CLAIM = "join Morgan --gm --lost-key"


def with_log_of(source, name):
    """Someone new, with the log as `source` has it now, which is what an old commit gives."""
    person = Person(source.root, name)
    person.take_lines_from(source)
    return person


def bring_in(host, name):
    guest = with_log_of(host, name)
    guest(f"join {name}")
    host.take_lines_from(guest)
    return guest


def recover(heir, voter):
    heir(CLAIM)
    exchange(heir, voter)
    voter("admit Morgan")
    exchange(heir, voter)


@pytest.fixture
def rivals(gm):
    """The real GM's new key has removed Al, whose vote carried it. Al has voted for a key of their own, backdated."""
    gm("init --system d20 --me Morgan", "new Bob")
    al = bring_in(gm, "Al")
    gm("assign Bob Al")
    al.take_lines_from(gm)
    heir, thief, al_then = with_log_of(gm, "heir"), with_log_of(gm, "thief"), al.reader("al-then")
    recover(heir, al)
    bring_in(heir, "Cy")
    heir("remove Al")
    recover(thief, al_then)
    return heir, thief


def test_a_voter_whom_the_new_key_removed_has_no_say(rivals):
    heir, thief = rivals
    bring_in(thief, "Puppet")
    thief("track Bob gold +999")
    exchange(heir, thief)
    assert (is_gm(heir), is_gm(thief), heir.json("sheet Bob")["tracks"].get("gold")) == (True, False, None)


def test_where_the_log_cannot_tell_rivals_apart_both_stand_and_are_told(rivals):
    heir, thief = rivals
    thief("remove Al")
    exchange(heir, thief)
    assert is_gm(heir) and is_gm(thief)
    assert "right to push" in heir.attempt("party").err
    heir("admit Morgan")
    assert heir.attempt("party").err == ""


def test_claims_that_vote_for_each_other_lock_nobody_out(gm):
    gm("init --system d20 --me Morgan")
    heir, *thieves = (with_log_of(gm, name) for name in ("heir", "one", "two"))
    heir(CLAIM, "new Bob")
    bring_in(heir, "Al")
    heir("assign Bob Al")
    for thief in thieves:
        thief(CLAIM)
    bare_claims = [with_log_of(thief, f"{thief.name}-claim") for thief in thieves]
    for thief, other in zip(thieves, reversed(bare_claims), strict=True):
        bring_in(thief, f"Puppet-{thief.name}")
        thief("note mine")
        thief.take_lines_from(other)
        thief("admit Morgan")
    exchange(heir, *thieves)
    assert is_gm(heir) and heir.json("status")["conflicts"] == []
