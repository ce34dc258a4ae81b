"""The design page's steps for adding an event are all that it takes."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_walkthrough_adds_a_working_command(ragnar, tmp_path):
    page, source = (ROOT / "docs" / "design.md").read_text("utf-8"), tmp_path / "source"
    for package in ("ledger", "projections", "cli"):
        shutil.copytree(ROOT / package, source / package)
    for name, text in re.findall(r"^```python file=(\S+)\n(.*?)^```$", page, re.S | re.M):
        (source / name).write_text(text, "utf-8")
    registry, entry = source / "cli" / "parsing" / "registry.py", re.search(r'`("cleanse": .*?)`', page)[1]
    registry.write_text(registry.read_text("utf-8").replace('"note":', f'{entry} "note":'), "utf-8")

    def typed(line):
        env = ragnar.env() | {"PYTHONPATH": os.fspath(source)}
        command = [sys.executable, "-m", "cli", *line.split()]
        done = subprocess.run(command, cwd=ragnar.folder, env=env, capture_output=True, encoding="utf-8")
        return done.stdout + done.stderr

    ragnar("condition Ragnar Sore")
    assert "Ragnar is free of every condition" in typed("cleanse rag")
    assert "Ragnar has no condition.\nSee who has: rollbook party" in typed("cleanse Ragnar")
    assert "events hold" in typed("verify")
    assert "Undid 1 event" in typed("undo")
    assert "Sore" in typed("party")
