"""What each kind of parameter offers."""

import shlex

import pytest


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ses", ["session"]),
        ("session e", ["end"]),
        ("roll rag", ["Ragnar"]),
        ("roll Ragnar,g", ["Ragnar,Gob"]),
        ("roll Ragnar --mod 2 sw", ["Swimming"]),
        ("roll Ragnar Climbing --bo", ["--both-roll"]),
        ("roll Ragnar Climbing --vs=Gob:spea", ["--vs=Gob:Spear"]),
        ("roll Ragnar Climbing --vs diff", ["difficult"]),
        ("give Ragnar pu", ["purse"]),
        ("track Ragnar g", ["gold"]),
        ("condition Ragnar s", ["Sore"]),
        ("why Ragnar 'Athletics E", ["Athletics EP"]),
        ("party --at sess", ["session:1"]),
        ("log --type session-s", ["session-start"]),
        ("assign Ragnar m", ["Morgan"]),
        ("track pa", ["party"]),
        ("rename pa", []),
        ("new Rag", []),
        ("sheet Ragnar R", []),
        ("roll # Rag", []),
    ],
)
def test_completion(ragnar, typed, offered):
    ragnar("new Gob --npc Spear=8", "track Ragnar gold=1", "condition Ragnar Sore")
    assert ragnar.json(f"completion bash --line {shlex.quote(f'rollbook {typed}')}")["candidates"] == offered
