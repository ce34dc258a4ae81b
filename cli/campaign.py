"""A campaign on disk. One lock covers reading, deciding and appending."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from cli import home
from cli.store import SPOILED, Store
from cli.writing import Writer, clock_after, compose
from ledger.facts import Facts
from ledger.log import files as log
from ledger.log.envelope import read
from ledger.log.keys import Key
from ledger.refusal import Refusal
from projections import freshness
from projections.cache import Cache
from projections.records import Progress, Record, Status
from projections.saving import save, save_head
from projections.sources import Sources
from projections.story import author
from projections.timeline import KEY
from projections.view import View

T = TypeVar("T")
F = TypeVar("F", bound=Facts)


def now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


def is_campaign(folder: Path) -> bool:
    """Whether the folder has a Rollbook log, which other programs' `log` folders must not pass for."""
    with suppress(OSError):
        if log.ATTRIBUTES.encode() in (folder / ".gitattributes").read_bytes():
            return True
    with suppress(OSError, Refusal):
        for name, stamp in log.listing(folder / log.FOLDER).items():
            if stamp.regular:
                _, block = next(log.blocks(folder / log.FOLDER / name, 0, stamp.size), (0, b""))
                if b'"parents":[' in block and b',"sig":"' in block:
                    return True
    return False


def find_campaign(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if is_campaign(folder)), None)


class Displaces(Exception):
    """An event would leave others illegal: these, for these reasons."""

    def __init__(self, reasons: dict[str, str]) -> None:
        self.reasons = reasons


class Campaign:
    def __init__(
        self, folder: Path, home_folder: Path, progress: Progress, clock: Callable[[], datetime] = now
    ) -> None:
        home.require_outside(home_folder, folder)
        self.folder = folder
        self.home = home_folder
        self.clock = clock
        self.private = home.campaign_folder(home_folder, folder)
        self.store = Store(home_folder, self.private, folder / log.FOLDER, progress)
        self.writer = Writer(self.private, folder / log.FOLDER)
        self.is_locked = False
        self._cache: Cache | None = None
        # Lines that are replayed but not yet on disk, and where they will go.
        self._pending: list[bytes] = []
        self._target = "", 0
        self._end = 0
        self._batching = False
        self._wrote = False

    @cached_property
    def key(self) -> Key:
        return home.own_key(self.home)

    @property
    def cache(self) -> Cache:
        assert self.is_locked
        if self._cache is None:
            if not (self.folder / log.FOLDER).exists():
                raise Refusal(f"{self.folder / log.FOLDER} is missing.", "Bring it back from git: rollbook repair")
            home.private_folder(self.private)
            self._cache = self.store.open()
            self._cache.db.execute("begin")
        return self._cache

    @property
    def present(self) -> View:
        return self.cache.replay.present

    @contextmanager
    def locked(self) -> Iterator[None]:
        if self.is_locked:
            yield
            return
        with home.lock(self.home, self.private.name):
            self.is_locked, self._wrote = True, False
            try:
                yield
            finally:
                self.is_locked = False
                self.forget()

    def attempt(self, work: Callable[[], T]) -> T:
        """Do some work under the lock. If the cache turns out to be bad, rebuild it and start again."""
        if self.is_locked:
            return work()
        with self.locked():
            try:
                return work()
            except SPOILED:
                self.forget()
                self.store.discard()
                if self._wrote:
                    raise Refusal(
                        "The event was recorded, but it could not be shown.", "See it: rollbook log"
                    ) from None
            return work()

    def forget(self) -> None:
        """Commit the cache and close it, so that the next use looks at the files again."""
        cache, self._cache = self._cache, None
        if cache:
            cache.replay.sources.close()
            with suppress(*SPOILED):
                cache.db.execute("rollback" if self._pending else "commit")
            cache.db.close()
            self.store.file.reseal()
        self._pending, self._batching = [], False

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Hold back every event, then write them all as one new file, or none of them."""
        self._batching = True
        try:
            yield
            self._batching = False
            self._flush()
        except BaseException:
            self.forget()
            raise

    def decide(self, request: F) -> F:
        request.permit(self.present, self.key.public)
        return request.decide(self.present)

    @contextmanager
    def trial(self, facts: Facts, note: str = "") -> Iterator[Record]:
        """The campaign as it would be with this event, which is then dropped."""
        try:
            yield self._add(facts, note)[0]
        finally:
            self.reload()

    def append(self, facts: Facts, note: str = "") -> Record:
        """Record decided facts. Replay judges them, exactly as it will on every other clone."""
        try:
            record, text = self._add(facts, note)
        except BaseException:
            self.reload()
            raise
        cache = self.cache
        self._pending.append(text)
        self._end += len(text) + 1
        save(cache.db, cache.head, cache.replay, cache.basis_numbers)
        if not self._batching:
            self._flush()
        return record

    def _add(self, facts: Facts, note: str) -> tuple[Record, bytes]:
        replay, key = self.cache.replay, self.key
        if not self._pending:
            name = author(self.present.table, key.public)
            name = getattr(facts, "name", name) if facts.type == "join" else name
            self._target = (log.file_name(name), 0) if self._batching else self.writer.target(name)
            self._end = self._target[1]
        parents = [self.present.event(id) for id in sorted(replay.ancestry.heads)]
        text = compose(
            key,
            facts,
            note,
            self.clock(),
            clock_after(parents),
            [one.id for one in parents],
            self.cache.head.latest.get(key.public, (0, ""))[1],
        )
        if isinstance(line := read(text), str):
            raise Refusal(f"That cannot be recorded: {line}.", "Shorten it.")
        place = replay.sources.place(self._target[0], self._end)
        replay.sources.unwritten[place] = text
        record = replay.add(line, place)
        if record.status is Status.FAULT:
            raise replay.refusal
        if record.status is Status.CONFLICT:
            raise Refusal(record.problem, "Undo what stands in its way first: rollbook log")
        revised = replay.revised.items()
        if displaced := [one for one, was in revised if one.status is Status.CONFLICT and was is not Status.CONFLICT]:
            raise Displaces({one.id: one.problem for one in sorted(displaced, key=KEY)})
        return record, text

    def reload(self) -> None:
        """Let go of all that is in memory, which drops whatever was replayed but not saved."""
        old = self.cache
        sources = Sources(old.replay.sources.folder, list(old.head.names))
        sources.unwritten = old.replay.sources.unwritten if self._pending else {}
        old.replay.sources.close()
        self._cache = Cache(old.db, old.head, sources)

    def _flush(self) -> None:
        if not self._pending:
            return
        cache, (name, offset) = self.cache, self._target
        self.writer.write(name, offset, self._pending)
        self._wrote = True
        # The log has the events now. If the cache cannot take them, it catches up next time.
        with suppress(OSError, *SPOILED):
            path = self.writer.folder / name
            if (stamp := log.stamp(path)).size == self._end:
                cache.head.files[name] = freshness.seen(path, stamp)
                save_head(cache.db, cache.head)
                self._pending = []
                cache.replay.sources.unwritten.clear()
        if self._pending:
            self.forget()
