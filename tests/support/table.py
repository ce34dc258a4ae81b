"""People at a table, each with a folder and a Rollbook home, typing real commands."""

import io
import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from cli.app import identity
from cli.main import run
from ledger.log.envelope import read, seal

ROLLBOOK = str(Path(sys.executable).with_name("rollbook"))
RAGNAR = "new Ragnar PHY=4 VIT=3 MEN=2 PER=3 SPI=2 --profession warrior"
GRU = 'new Gru ST=15 AG=12 IN=7 SZ=11 --choose "1H Melee Weapon=Mace"'
EVIL = "<script>alert(1)</script><img src=x onerror=alert(2)>"


class Answer(NamedTuple):
    code: int
    out: str
    err: str


class Person:
    """Commands run in this process for speed, through the same entry point as the program."""

    def __init__(self, root, name="gm"):
        self.root, self.name = Path(root), name
        self.folder, self.home = self.root / name, self.root / f"{name}-home"
        self.folder.mkdir(parents=True, exist_ok=True)

    def attempt(self, line, stdin=b""):
        words = shlex.split(line) if isinstance(line, str) else list(line)
        out, err = io.StringIO(), io.StringIO()
        with (
            patch.dict(os.environ, ROLLBOOK_HOME=str(self.home)),
            patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin))),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            code = run(["-C", str(self.folder), *words])
        return Answer(code, out.getvalue(), err.getvalue())

    def __call__(self, *lines):
        for line in lines:
            answer = self.attempt(line)
            assert answer.code == 0, f"{line}\n{answer.out}{answer.err}"
        return answer.out

    def json(self, line):
        return json.loads(self(f"{line} --json"))

    def id(self, line):
        return self.json(line)["id"]

    def refused(self, line, stdin=b""):
        """The message of a refusal, which must leave the log as it was."""
        before = self.log()
        answer = self.attempt(line, stdin)
        assert answer.code in (1, 2), f"{line} was not refused:\n{answer.out}"
        assert self.log() == before
        assert "Its facts are not valid" not in answer.err
        return answer.err

    def env(self):
        return os.environ | {"ROLLBOOK_HOME": str(self.home)}

    def start(self, line, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.Popen([ROLLBOOK, *shlex.split(line)], cwd=self.folder, env=self.env(), **options)

    def process(self, line, **options):
        child = self.start(line, **options)
        out, err = child.communicate(timeout=120)
        return Answer(child.returncode, (out or b"").decode(), err.decode())

    def git(self, line, check=True):
        done = subprocess.run(["git", *shlex.split(line)], cwd=self.folder, capture_output=True, text=True)
        assert not (check and done.returncode), f"git {line}\n{done.stdout}{done.stderr}"
        return done.stdout.strip()

    def skill(self, name, skill, extra=""):
        return self.json(f"sheet {name} {extra}")["skills"][skill]["value"]

    def files(self):
        return sorted(path for path in self.folder.glob("log/*.jsonl") if path.is_file() and not path.is_symlink())

    def log(self):
        return {path.name: path.read_bytes() for path in self.files()}

    def lines(self):
        """The well-formed lines on disk, in the order of the log."""
        texts = (text for data in self.log().values() for text in data.split(b"\n"))
        found = {one["id"]: one for one in (json.loads(text) for text in texts if not isinstance(read(text), str))}
        return sorted(found.values(), key=lambda one: (one["clock"], one["id"]))

    def everything(self, extra=""):
        """All that a reader can be shown."""
        return [self.json(f"{line} {extra}") for line in ("party", "status", "members", "log --limit 0", "progress")]

    def drop_cache(self):
        shutil.rmtree(self.home / "campaigns", ignore_errors=True)

    def drop_journal(self):
        """Leave this person with no spare copy of what they wrote, and have none made."""
        for journal in self.home.glob("written/*"):
            journal.write_bytes(b"")

    def take_lines_from(self, other):
        """What a merge does to the log, without git."""
        (self.folder / "log").mkdir(exist_ok=True)
        mine = self.log()
        for name, data in other.log().items():
            if len(data) > len(mine.get(name, b"")):
                (self.folder / "log" / name).write_bytes(data)

    def reader(self, name="reader"):
        """The same person on a machine with a copy of the log, their key, and nothing else."""
        shutil.rmtree(self.root / name, ignore_errors=True)
        shutil.rmtree(self.root / f"{name}-home", ignore_errors=True)
        other = Person(self.root, name)
        other.take_lines_from(self)
        shutil.copytree(self.home / "identity", other.home / "identity")
        return other

    @property
    def key(self):
        return identity.own_key(self.home)

    def forge(self, type, facts, parents=None, key=None, **fields):
        """Sign any line at all, as someone with a text editor and a key could, and put it in the log."""
        lines = self.lines()
        used = {parent for one in lines for parent in one["parents"]}
        parents = [one["id"] for one in lines if one["id"] not in used] if parents is None else parents
        clock = 1 + max((one["clock"] for one in lines if one["id"] in parents), default=0)
        line = {"type": type, "facts": facts, "by": self.key.public, "at": datetime(2031, 1, 1, tzinfo=UTC)}
        text = seal(key or self.key, line | {"clock": clock, "parents": parents} | fields)
        (self.folder / "log" / f"forged-{text[7:19].decode()}.jsonl").write_bytes(text + b"\n")
        return json.loads(text)["id"]


def exchange(*people):
    for one in people:
        for other in people:
            one.take_lines_from(other)


def publish(gm):
    """Give a campaign a bare remote, and push it there."""
    remote = gm.root / "remote.git"
    gm.git(f"init -q --bare {shlex.quote(str(remote))}")
    gm.git(f"remote add origin {shlex.quote(str(remote))}")
    gm("sync")
    return remote


def clone(gm, name):
    person = Person(gm.root, name)
    person.git(f"clone -q {shlex.quote(str(gm.root / 'remote.git'))} .")
    return person


def synced(*people):
    """The same people, once each has what all the others have pushed. The first pushes first."""
    for person in (*people, *people[:-1]):
        person("sync")
    return people


def is_gm(person):
    return person.attempt("new Probe --npc --dry-run").code == 0
