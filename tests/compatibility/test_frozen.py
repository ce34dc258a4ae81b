"""Campaigns written by the first release, which every later one must open unchanged."""

import base64
import hashlib
import json
import shutil
from pathlib import Path

import pytest
from nacl.signing import VerifyKey

from ledger.systems.protocol import NAMES
from tests.support.release import holds

FROZEN = Path(__file__).parents[2] / "fixtures" / "frozen"
# Every type of event in format 1.
EVENT_TYPES = {
    "shared": "admit amend answer assign call condition dice dispute format give hidden init join note "
    "opening redo remove rename repair retire reveal rules session-end session-start tag track undo uphold",
    "arg": "roll background new spend buy finish adjust award train",
    "fangs": "roll race damage new trait finish adjust spend mark improve train",
    "plain": "roll new spend finish adjust award train",
}
pytestmark = pytest.mark.parametrize("system", NAMES)


def test_it_opens_to_its_expected_sheets(gm, system):
    shutil.copytree(FROZEN / system / "log", gm.folder / "log")
    assert gm.json("verify")["faults"] == []
    assert holds(json.loads((FROZEN / system / "sheets.json").read_text("utf-8")), gm.json("party"))
    shared, own = EVENT_TYPES["shared"].split(), EVENT_TYPES[system].split()
    assert {event["type"] for event in gm.json("log --limit 0")["events"]} == {*shared, *own}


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
