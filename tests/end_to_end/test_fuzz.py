"""Seeded fuzzing of each parser. Whatever comes in, what comes out is an answer or a refusal."""

import json
import os
import random
import re
import shutil
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pytest

from cli.parsing.command import command_named
from cli.parsing.dice import read_dice
from cli.parsing.registry import MODULES
from cli.render.wording import worded
from ledger.dice.distribution import distribution
from ledger.dice.evaluate import evaluate
from ledger.dice.notation import parse_start
from ledger.dice.sources import Seeded
from ledger.packs.loading import built_in
from ledger.refusal import Refusal

FROZEN = Path(__file__).parents[2] / "fixtures" / "frozen"
SEEDS = range(int(os.environ.get("FUZZ", "1")))
pytestmark = [pytest.mark.parametrize("seed", SEEDS), pytest.mark.usefixtures("draw")]
TOKENS = [
    *"dd66F%!e+-*/(),<>= 0123",
    *"kxfpr{}.",
    *("cs", "mi", "max", "xo", "!!", "//", "round(", "4d6", "d10"),
    "kh",
    "dl",
    "ro",
    "rr",
    "ge",
    "le",
    "ST",
    "min(",
    "floor(",
    "20",
    "²",
    "٣",
    "\0",
    "é",
    "_",
]
VALUES = [
    None,
    True,
    0,
    -1,
    21,
    2**70,
    1.5,
    "",
    "purse",
    "table",
    "tally:x",
    "\x1b",
    "d6",
    [],
    [[]],
    {},
    {"purse": "purse"},
    "x" * 200,
]


def noise(draw, tokens, most):
    return "".join(draw.choices(tokens, k=draw.randint(0, most)))


def test_dice_and_formulas(seed):
    draw, evaluated = random.Random(seed), 0
    for _ in range(20_000):
        text = noise(draw, TOKENS, 7)
        with suppress(Refusal):
            total = evaluate(text, {"ST": 10}, Seeded(text.encode()))
            evaluated += 1
            if len(text) < 6 and not set("ex!") & set(text):
                assert total in distribution(text), text
    assert evaluated > 500


def test_typed_dice(seed):
    """What is accepted is a whole expression, and a refusal never offers what was typed."""
    draw, offered = random.Random(seed), 0
    for _ in range(6000):
        text = draw.choice(["2d6", "d20+", "5d10>", "d100le5"]) + noise(draw, [*TOKENS, "[a]", "#", " b"], 4)
        try:
            typed = read_dice(text)
        except Refusal as refusal:
            for meaning in re.findall(r"write '(.*)'\.", worded(refusal.cure)):
                offered += 1
                assert meaning != text
        else:
            assert parse_start(typed.expression).end == len(typed.expression), text
    assert offered > 20


def test_lines_as_people_type_them(gm, seed):
    """No mix of marks breaks a script, and none puts a word that was typed before a hiding option in the open."""
    draw, written = random.Random(seed), 0
    gm("init --system fangs --me GM", "new Ann", "new Gob --npc --count 2 HP=9", "new 'Old Tam' --npc")
    starts = ["roll", "r Ann", "roll climb", "odds", "track Ann", "track Gob*", "condition me", "give", "damage npcs"]
    starts += ["d20", "/r", "note", "new Orc --npc --count 2", "spend Ann", "adjust all -m x", "amend", "replay last"]
    starts += ["attack", "a Ann Gob1", "item Ann", "heal me", "fight add", "odds attack"]
    gm("item Ann,Gob1 Axe --skill Climb --damage d4", "fight start Ann Gob1")
    words = [
        "Axe",
        "Gob2",
        "everything",
        "Ann",
        "Old",
        "Tam",
        "me",
        "Gob1-2",
        "climb",
        "HP",
        "HP,SP",
        "full",
        "vs",
        "Gob1:Run",
        "adv",
        "for",
        "Run=2",
    ]
    words += ["+2", "-1", "3", "+1d4", "-d6", "2d6k1", "HP=d6", "+1,000", "=", "+", "--times 2", "--mod", "-m", "--"]
    marks = [*"'\";#\\,[]", *"\u201c\u201d\u2018\u2019\u2014\u2212\xa0"]
    for _ in range(500):
        pieces = (f" {draw.choice(words)}" if draw.random() < 0.85 else draw.choice(marks) for _ in range(4))
        line = draw.choice(starts) + "".join(islice(pieces, draw.randint(1, 4)))
        answer = gm.attempt("run -", line.encode())
        assert not any(sign in answer.err for sign in ("not valid", "cache", "own code failed")), (line, answer.err)
        written += "Wrote 1" in answer.out
    for _ in range(150):
        dash = draw.choice(["--", "-", "\u2014", "\u2013", "-- ", "\u2014 "])
        before, after = (noise(draw, marks[:2] + marks[8:], 2) for _ in range(2))
        gm.attempt("run -", f"note {before}butler{after} {dash}hidden".encode())
    assert b"butler" not in b"".join(gm.log().values())
    assert written > 30 and gm.json("verify")["ok"]


def log_of(system):
    """The campaigns whose names start with `rules-` have fights."""
    return FROZEN / ("0.2.0" if system.startswith("rules-") else "0.1.0") / system / "log"


def opened(gm, system):
    shutil.copytree(log_of(system), gm.folder / "log")
    assert gm.attempt("key import", (FROZEN / "gm.key").read_bytes()).code == 0
    return gm


def test_refs(gm, seed):
    draw, person = random.Random(seed), opened(gm, "arg")
    tokens = ["last", "session", "git", "HEAD", "Ragnar", "2031-04-30", "0000-", *":::-#1a0 .~%'\\é²", "9" * 30]
    codes = {person.attempt([draw.choice(["party", "log"]), "--at", noise(draw, tokens, 4)]).code for _ in range(300)}
    # A few are refused with 2, because they look like an option.
    assert codes - {2} == {0, 1}


@pytest.mark.parametrize("system", ["arg", "fangs", "plain"])
def test_command_lines(gm, seed, system):
    draw, person = random.Random(seed), opened(gm, system)
    names = [
        name
        for name in MODULES
        if command_named(name).declaration.in_scripts and name not in ("report", "export", "remove")
    ]
    heroes = [one["name"] for one in person.json("party")["characters"]]
    person("rules adopt", "track party HP=50/50", "item party Club --damage d6", "fight start party")
    pool = [
        *heroes * 4,
        "party",
        "purse",
        "last",
        "Cl",
        "St",
        "Run",
        "HP",
        "Club",
        "",
        " ",
        "-1",
        "+2",
        "3",
        "0",
        "x=1",
        "HP=",
        "d6",
        "a:b",
        ",",
        "#",
    ]
    pool += [
        f"{heroes[0]}:St",
        "purse:x",
        "é",
        "999999999",
        "1/2",
        "--",
        *(line["id"][:8] for line in person.lines()[::5]),
    ]
    for _ in range(700):
        name = draw.choice(names)
        command_named(name).learn_options()
        options = [one for one in command_named(name).options if one not in ("--sync", "-o", "--output")]
        words = [*name.split(), *draw.choices(pool, k=draw.randint(0, 3))]
        for option in draw.choices(options, k=draw.randint(0, 2)):
            words += [option, *[draw.choice(pool)] * command_named(name).takes_value(option)]
        answer = person.attempt(words)
        assert not any(sign in answer.err for sign in ("not valid", "cache", "own code failed")), (words, answer.err)
    assert person.json("verify")["ok"]


def mutated(draw, node, ids):
    if isinstance(node, dict | list) and node and draw.random() < 0.9:
        copy, key = node.copy(), draw.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if draw.random() < 0.1:
            del copy[key]
        else:
            copy[key] = mutated(draw, node[key], ids)
        return copy
    return node + 1 if type(node) is int and draw.random() < 0.5 else draw.choice([*VALUES, *draw.sample(ids, 6)])


@pytest.mark.parametrize("system", ["arg", "fangs", "plain", "rules-percentile", "rules-2d6"])
def test_signed_lines_with_any_facts(gm, seed, system):
    draw, person = random.Random(seed), opened(gm, system)
    lines = person.lines()
    ids = [line["id"] for line in lines]
    for _ in range(6):
        forged = []
        for line in draw.choices([line for line in lines[1:] if line["type"] != "format"], k=25):
            body = mutated(draw, {key: line[key] for key in ("facts", "rolled") if key in line}, ids)
            if isinstance(body, dict) and "facts" in body:
                kind = line["type"] if draw.random() < 0.9 else draw.choice(lines[:40])["type"]
                forged.append(person.forge(kind, parents=draw.choice([line["parents"], None]), **body))
        reads = [
            "verify",
            "status",
            "party",
            "log --limit 0",
            "stats",
            "progress",
            "export json",
            "report site",
            "session end",
        ]
        for line in (*reads, *(f"{verb} {id}" for id in forged for verb in ("show", "replay", "undo"))):
            assert person.attempt(line).code in (0, 1)
        # A forged pack may be too new, which rightly stops both.
        own, afresh = (one.attempt("party --json") for one in (person, person.reader()))
        assert own.out == afresh.out and (own.code == 0 or "Upgrade Rollbook" in own.err)
        for path in person.folder.glob("log/*.jsonl"):
            if not (log_of(system) / path.name).exists():
                path.unlink()


def test_lines_with_any_envelope_are_repaired(gm, seed):
    draw, person = random.Random(seed), opened(gm, "plain")
    lines = person.lines()
    for line in draw.choices(lines, k=30):
        fields = mutated(
            draw, {key: line[key] for key in line if key not in ("id", "sig")}, [one["id"] for one in lines]
        )
        if isinstance(fields, dict) and {"type", "facts"} <= fields.keys() and isinstance(fields.get("parents"), list):
            parents = fields.pop("parents")
            person.forge(**fields, parents=parents if all(isinstance(one, str) for one in parents) else [])
        person("repair", "party")
    assert json.loads(person.attempt("verify --json").out)["events"] > len(lines)


def test_packs(gm, seed):
    draw, codes = random.Random(seed), set()
    for name, path in draw.choices(list(built_in().items()), k=150):
        lines = path.read_text("utf-8").split("\n")
        index = draw.randrange(len(lines))
        value = draw.choice(
            ["0", "-1", "false", '""', "[]", "{}", '"X"', "1.5", "9" * 12, '["PHY"]', "2031-04-30", '"d6"']
        )
        lines[index] = draw.choice(
            ["", f"{lines[index].partition('=')[0]}= {value}", lines[index].upper(), lines[index - 1]]
        )
        (gm.folder / "pack.toml").write_text("\n".join(lines), "utf-8")
        answer = gm.attempt("init --system pack.toml --dry-run")
        assert answer.code == 0 or "pack.toml" in answer.err, (name, lines[index], answer.err)
        codes.add(answer.code)
    assert codes == {0, 1}
