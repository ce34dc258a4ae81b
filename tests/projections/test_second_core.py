"""A replay that is shared with a second process finds all that a lone one does."""

import json

import pytest

from ledger.line import seal
from projections import second_core
from tests.benchmarks.campaigns import generate


@pytest.fixture
def accepted(monkeypatch):
    """Makes every replay a shared one, and lists whether each helper's proof was accepted."""
    verdicts = []

    def accept(reading, helper):
        verdicts.append(second_core.accept(reading, helper) and len(reading.replay.passed) > 100)
        return verdicts[-1]

    monkeypatch.setattr(second_core, "WORTHWHILE", 0)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setattr("projections.whole.accept", accept)
    return verdicts


@pytest.mark.parametrize(("system", "writers"), [("arg", 1), ("fangs", 5), ("plain", 1)])
def test_the_cache_is_the_same(gm, system, writers, request):
    generate(gm.folder, gm.home, system, 1000 + 1000 * writers, writers)
    lines = ("export json", "log Ragnar --result failure --json", "verify --json")
    alone = [gm(line) for line in lines]
    verdicts = request.getfixturevalue("accepted")
    gm.drop_cache()
    assert [gm(line) for line in lines] == alone
    assert verdicts == [True, True]


@pytest.mark.parametrize("resigned", [False, True])
def test_a_false_roll_in_the_helpers_part_is_found(gm, accepted, resigned):
    generate(gm.folder, gm.home, "arg", 2000)
    path = max(gm.files(), key=lambda one: one.stat().st_size)
    lines = gm.lines()
    first = next(index for index, line in enumerate(lines) if index > 100 and line["type"] == "roll")
    lines[first]["rolled"][0]["total"] += 1
    texts, renamed = [], {}
    for line in lines:
        text = json.dumps(line, separators=(",", ":"), ensure_ascii=False)
        if resigned and line["clock"] > first:
            fields = json.loads(text, object_hook=dict)
            for key in ("parents", "prev"):
                fields[key] = (
                    [renamed.get(id, id) for id in line[key]] if key == "parents" else renamed.get(line[key], line[key])
                )
            text = seal(gm.key, {key: value for key, value in fields.items() if key not in ("id", "sig")}).decode()
            renamed[line["id"]] = text[7:39]
        texts.append(text)
    for one in gm.files():
        one.unlink()
    path.write_text("\n".join(texts) + "\n", "utf-8")
    fault = json.loads(gm.attempt("verify --json").out)["faults"][0]
    assert (fault["line"], "Its dice give" in fault["message"], accepted) == (first + 1, resigned, [False])
