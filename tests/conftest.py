import random
import shutil
from datetime import UTC, datetime

import pytest

from tests.support.table import GRU, RAGNAR, Person, clone, publish

# The last three save time. Git would otherwise flush its files, and start another git after each commit or push.
GIT_SETTINGS = """[user]\nname = Tester\nemail = tester@example.org\n[init]\ndefaultBranch = main
[core]\nfsync = none\n[maintenance]\nauto = false\n[receive]\nautogc = false
"""


@pytest.fixture
def tmp_path(tmp_path):
    """Each test's folder has the same path while it runs, so that `once` can give it the files of an earlier test."""
    current = tmp_path.rename(tmp_path.with_name("current"))
    yield current
    current.rename(tmp_path)


@pytest.fixture(scope="session")
def set_ups():
    return {}


@pytest.fixture
def once(tmp_path, set_ups, request):
    """Runs a slow set-up for the first test that needs it. Later tests get a copy of the files that it left."""

    def run_or_copy(set_up):
        # A seeded test must have keys and ids of its own.
        if "draw" in request.fixturenames:
            return set_up()
        if set_up.__code__ not in set_ups:
            people = set_up()
            set_ups[set_up.__code__] = people, shutil.copytree(tmp_path, tmp_path.with_name(f"kept{len(set_ups)}"))
            return people
        people, kept = set_ups[set_up.__code__]
        shutil.rmtree(tmp_path)
        shutil.copytree(kept, tmp_path)
        return people

    return run_or_copy


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the real user's key, git settings or terminal."""
    settings = tmp_path / "gitconfig"
    settings.write_text(GIT_SETTINGS)
    fixed = {"GIT_CONFIG_GLOBAL": settings, "GIT_CONFIG_NOSYSTEM": 1, "COLUMNS": 80, "ROLLBOOK_HOME": tmp_path / "home"}
    for name, value in fixed.items():
        monkeypatch.setenv(name, str(value))
    for name in ("ROLLBOOK_CAMPAIGN", "FORCE_COLOR", "NO_COLOR", "GIT_DIR", "EMAIL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def draw(seed, monkeypatch):
    """A seeded generator. Keys, dice and the clock are pinned too, so every id is the same on every run."""

    class Stopped(datetime):
        @classmethod
        def now(cls):
            return cls(2031, 4, 30, 20, tzinfo=UTC)

        def astimezone(self):
            return datetime.fromisoformat(self.isoformat())

    monkeypatch.setattr("os.urandom", random.Random(f"bytes {seed}").randbytes)
    monkeypatch.setattr("cli.app.campaign.datetime", Stopped)
    return random.Random(seed)


@pytest.fixture
def gm(tmp_path):
    return Person(tmp_path)


@pytest.fixture
def arg(gm):
    """An ARG campaign in which Ragnar has been made, and has spent nothing."""
    gm("init --system arg --me Morgan", RAGNAR)
    return gm


@pytest.fixture
def ragnar(arg):
    """The source's Ragnar, finished, in the first session."""
    arg("spend Ragnar Athletics=3 Endurance=3 Swimming=1 Climbing=1", "finish Ragnar --forfeit", "session start")
    return arg


@pytest.fixture
def gru(gm):
    gm("init --system fangs --me Morgan", GRU)
    return gm


@pytest.fixture
def pair(arg, once):
    """A GM and a player who has Ragnar, each with a clone of one remote."""

    def set_up():
        publish(arg)
        alex = clone(arg, "alex")
        alex("join Alex", "sync")
        arg("sync", "assign Ragnar Alex", "sync")
        alex("sync")
        return arg, alex

    return once(set_up)
