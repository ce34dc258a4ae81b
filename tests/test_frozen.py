"""Campaigns written by the first release, which every later one must open unchanged."""

import base64
import hashlib
import json
import shutil
from pathlib import Path

import pytest
from nacl.signing import VerifyKey

from ledger.events.registry import types_of
from ledger.systems.protocol import NAMES

FROZEN = Path(__file__).parent.parent / "fixtures" / "frozen"
pytestmark = pytest.mark.parametrize("system", NAMES)


def holds(expected, found):
    """Later releases may add keys to the JSON, and nothing else."""
    if isinstance(expected, dict):
        return all(key in found and holds(value, found[key]) for key, value in expected.items())
    if isinstance(expected, list):
        return len(expected) == len(found) and all(map(holds, expected, found))
    return expected == found


def test_it_opens_to_its_expected_sheets(gm, system):
    shutil.copytree(FROZEN / system / "log", gm.folder / "log")
    assert gm.json("verify")["faults"] == []
    assert holds(json.loads((FROZEN / system / "sheets.json").read_text("utf-8")), gm.json("party"))
    assert {event["type"] for event in gm.json("log --limit 0")["events"]} == set(types_of(system))


def test_a_verifier_written_from_the_manual_agrees(system):
    events, bad = {}, set()
    for path in (FROZEN / system / "log").glob("*.jsonl"):
        for line in filter(None, path.read_bytes().split(b"\n")):
            if line[7:39].decode() != hashlib.sha256(line[40:]).hexdigest()[:32]:
                bad.add(hashlib.sha256(line).hexdigest()[:32])
                continue
            event = events[line[7:39].decode()] = json.loads(line)
            signed = b"rollbook event\n" + line[40 : line.rindex(b',"sig":"')]
            VerifyKey(base64.b64decode(event["by"])).verify(signed, base64.b64decode(event["sig"]))
    assert bad == {hash for event in events.values() if event["type"] == "repair" for hash in event["facts"]["aside"]}
    for event in events.values():
        facts = event["facts"]
        assert event["clock"] == 1 + max((events[id]["clock"] for id in event["parents"]), default=0)
        if event["type"] == "reveal":
            secret = facts["secret"]
            note = hashlib.sha256(secret.get("note", "").encode()).hexdigest()
            parts = (
                facts["salt"],
                secret["type"],
                note,
                json.dumps(secret["facts"], separators=(",", ":"), ensure_ascii=False),
            )
            assert (
                hashlib.sha256("\n".join(parts).encode()).hexdigest() == events[facts["about"]]["facts"]["commitment"]
            )
        if event["type"] == "opening":
            answer = next(one["facts"] for one in events.values() if one["type"] == "answer")
            seed = hashlib.sha256((facts["about"] + facts["share"] + answer["share"]).encode()).digest()
            draw = int.from_bytes(hashlib.sha256(seed + (1).to_bytes(4, "big")).digest()[:4], "big")
            assert facts["roll"]["facts"]["rolled"][0]["dice"][0] == draw % 20 + 1
