"""A campaign on disk. One lock covers reading, deciding and appending."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from cli.app import home, identity
from cli.app.appender import LogAppender
from cli.app.journal import Journal
from cli.app.last_check import last_checked, remember_checked
from cli.app.staging import Staged, Unwritten, replay_new, signed, signed_after
from ledger.facts import Facts
from ledger.log import files as log_files
from ledger.log.keys import Key
from ledger.refusal import Message, Refusal, action
from projections.cache.database import Cache
from projections.cache.file import CACHE_ERRORS, CacheFile, Damaged, require_undamaged
from projections.cache.head import save_head
from projections.cache.invalidation import look_at
from projections.cache.writer import save
from projections.replay.judge import ARRIVALS
from projections.replay.log_index import LogIndex
from projections.replay.records import Progress, Record
from projections.replay.view import View
lazy from cli.app.claims import reminders
lazy from cli.app.git.roots import Roots
lazy from cli.app.safekeeping import Safekeeper
lazy from projections.replay.reader import LogReader
lazy from projections.replay.whole_log import read_whole_log


def now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


class Campaign:
    def __init__(
        self,
        folder: Path,
        home_folder: Path,
        progress: Progress,
        clock: Callable[[], datetime] = now,
        tell: Callable[[Message], None] | None = lambda news: None,
    ) -> None:
        """`tell` is given news that is no part of any command's result, such as that events were put back.

        With None there is nobody to tell, so the log is read as it is, and nothing is put back.
        """
        home.require_outside(home_folder, folder)
        self.folder = folder
        self.log_folder = folder / log_files.FOLDER
        self.home = home_folder
        self.private = home.campaign_folder(home_folder, folder)
        self.progress = progress
        self.clock = clock
        self.tell, self._is_heard = tell or (lambda news: None), tell is not None
        self.cache_file = CacheFile(self.private, self.log_folder, self._replay_undamaged)
        self.appender = LogAppender(self.private, self.log_folder)
        self.is_batching = False
        # It is given the lines that are about to be written.
        self.before_writing: Callable[[list[bytes]], None] = lambda texts: None
        self._key: Key | None = None
        self._is_locked = False
        self._has_written = False
        self._cache: Cache | None = None
        self._unwritten: Unwritten | None = None
        # The last full replay is kept until the next command, because freeing it would delay this one's answer.
        self._last_reading: LogReader | None = None

    @property
    def key(self) -> Key:
        """The key that signs. This person is given one if they have none."""
        self._key = self._key or identity.own_key(self.home)
        return self._key

    def stored_key(self) -> Key | None:
        """The same for a reader, who is not given one."""
        return self._key or identity.stored_key(self.home)

    @contextmanager
    def signing_with(self, key: Key) -> Iterator[None]:
        """Read and write as a guest."""
        own, self._key = self._key, key
        try:
            yield
        finally:
            self._key = own

    @cached_property
    def roots(self) -> Roots:
        return Roots(self.home, self.folder)

    @property
    def cache(self) -> Cache:
        assert self._is_locked
        self.catch_up()
        assert self._cache
        return self._cache

    @property
    def present(self) -> View:
        return self.cache.replay.present

    def run_locked[T](self, work: Callable[[], T]) -> T:
        """Do some work under the lock. If the cache turns out to be bad, rebuild it and start again."""
        if self._is_locked:
            return work()
        with self._lock():
            try:
                result = work()
                self._tell_of_claims()
                return result
            except CACHE_ERRORS:
                self.close_cache()
                self.cache_file.discard()
                if self._has_written:
                    cause = "The event was recorded, but it could not be shown."
                    raise Refusal(cause, ("See it: ", action("log"))) from None
            return work()

    def replay_files(self, stamps: dict[str, log_files.Stamp]) -> LogReader:
        """Replay some log files from their bytes, without the cache."""
        self._last_reading = read_whole_log(self.log_folder, stamps, self.roots.choose, self.progress)
        return self._last_reading

    def journal(self, root: str = "") -> Journal:
        """With no `root`, it is that of the campaign which was last read in this folder."""
        return Journal(self.home, self.folder, root or self.roots.remembered())

    def safekeeper(self, root: str = "") -> Safekeeper:
        return Safekeeper(self.folder, self.journal(root), self.tell)

    def require_nothing_lost(self, thorough: bool = False) -> None:
        """Restore what git erased, and refuse a log that lacks an event of its own commit's history."""
        cache = self.cache
        last = last_checked(cache)
        # Unless the check is to be thorough, git is asked only if it may have done something since it last was.
        if last and last.is_current() and not thorough:
            return
        keeper = self.safekeeper(cache.head.root)
        keeper.start_journal(self._stored_public_key)
        replayed = self._last_reading
        checked, has_grown = keeper.look(last, replayed.graph.ancestry.records.get if replayed else None)
        if has_grown:
            self.close_cache()
            cache = self._open_cache()
        keeper.require_whole(checked, cache.graph.ancestry.find, thorough)
        remember_checked(cache, checked)

    def stage(self, facts: Facts, note: str = "", may_displace: bool = False, news: Message = ()) -> Staged:
        """Replay decided facts, exactly as every other clone will. They are dropped unless `write` follows."""
        unwritten = self._unwritten or self._next_place(facts)
        try:
            staged = self._replay_new(facts, note, unwritten, may_displace)
        except BaseException:
            self.forget_unsaved()
            raise
        self._unwritten = unwritten
        unwritten.texts.append(staged.text)
        unwritten.end += len(staged.text) + 1
        if news:
            unwritten.news.append(news)
        cache = self.cache
        save(cache.db, cache.head, cache.replay, staged.revised, cache.metadata_numbers)
        return staged

    def follow(self, last: Record, events: Iterable[tuple[Facts, str]]) -> None:
        """End a batch with very many events, each with its note. They are not replayed, so they must be legal."""
        assert self._unwritten and self.is_batching
        self._unwritten.following = signed_after(last, self.key, events, self.clock())

    def catch_up(self) -> None:
        """Open the cache and bring it level with the log, unless it is open already."""
        if self._cache is None:
            self._open_whole()

    def write(self) -> None:
        """Put the staged events in the log, now or else at the end of the batch."""
        assert self._unwritten
        self._unwritten.is_wanted = True
        if not self.is_batching:
            self._write()

    @contextmanager
    def trial(self, facts: Facts, note: str = "", may_displace: bool = False) -> Iterator[Staged]:
        """The campaign as it would be with this event, which is then dropped."""
        try:
            yield self._replay_new(facts, note, self._unwritten or self._next_place(facts), may_displace)
        finally:
            self.forget_unsaved()

    @contextmanager
    def batch(self, is_dry_run: bool = False) -> Iterator[None]:
        """Hold back every event, then write them all as one new file, or none of them."""
        # Opening the cache may restore events, which must not happen inside the batch.
        self.catch_up()
        self.is_batching = True
        try:
            yield
            if not is_dry_run:
                self._write()
        finally:
            self.close_cache()

    def keep_copy(self, root: str, texts: Iterable[bytes]) -> None:
        """Add lines that are in the log to the journal. The command has succeeded, even if this does not."""
        try:
            self.journal(root).add(texts)
        except OSError as error:
            self.tell((f"No spare copy could be kept ({error.strerror}), so share this soon: ", action("sync")))

    def forget_unsaved(self) -> None:
        """Let go of all that is in memory, which drops whatever was replayed but not saved to the cache."""
        old = self.cache
        index = LogIndex(self.log_folder, list(old.head.file_names))
        if self._unwritten:
            index.unwritten = old.graph.index.unwritten
        old.graph.index.close()
        self._cache = Cache(old.db, old.head, index)

    def close_cache(self) -> None:
        """Commit the cache, unless it holds events that the log does not. Its next use looks at the files again."""
        cache, self._cache = self._cache, None
        if cache:
            cache.graph.index.close()
            with suppress(*CACHE_ERRORS):
                cache.db.execute("rollback" if self._unwritten else "commit")
            cache.db.close()
            self.cache_file.database.reseal()
        self._unwritten, self.is_batching = None, False

    def tell_of_wait(self) -> None:
        self.tell(("Waiting for another Rollbook to finish with this campaign. Ctrl-C stops the wait.",))

    @contextmanager
    def _lock(self) -> Iterator[None]:
        with home.lock(self.home, self.private.name, self.tell_of_wait):
            self._is_locked, self._has_written, self._last_reading = True, False, None
            try:
                yield
            finally:
                self._is_locked = False
                self.close_cache()

    def _open_whole(self) -> None:
        """Open the cache, on a log from which nothing has been lost."""
        if not self._is_heard:
            self._open_cache()
            return
        try:
            self._open_cache()
        except Damaged:
            if not self.safekeeper().put_back().back:
                raise
            self._open_cache()
        try:
            self.require_nothing_lost()
        except BaseException:
            self.close_cache()
            raise

    def _open_cache(self) -> Cache:
        if not self.log_folder.exists():
            raise Damaged(f"{self.log_folder} is missing.", ("Bring it back from git: ", action("repair")))
        home.private_folder(self.private)
        self._last_reading = None
        self._cache = self.cache_file.open(self.progress)
        self._cache.db.execute("begin")
        return self._cache

    def _stored_public_key(self) -> str | None:
        key = identity.stored_key(self.home)
        return key.public if key else None

    def _tell_of_claims(self) -> None:
        """A GM is told of a claim to their seat at every command, until they answer it. Few logs have any."""
        if self._cache is None:
            return
        view = self.present
        gms = [person.id for person in (*view.table.members.values(), *view.table.former.values()) if person.rank]
        if self._cache.head.any_void or len(set(gms)) < len(gms):
            for news in reminders(view, self._stored_public_key):
                self.tell(news)

    def _replay_undamaged(self, stamps: dict[str, log_files.Stamp]) -> LogReader:
        reader = self.replay_files(stamps)
        require_undamaged(reader)
        self.roots.remember(reader.root)
        return reader

    def _next_place(self, facts: Facts) -> Unwritten:
        """Where these facts will go. A file is named after its author, who may be joining with them."""
        author = getattr(facts, "name", "") if facts.type in ARRIVALS else self.present.table.name_of(self.key.public)
        file, offset = (log_files.file_name(author), 0) if self.is_batching else self.appender.next_place(author)
        return Unwritten(file, offset, offset)

    def _replay_new(self, facts: Facts, note: str, at: Unwritten, may_displace: bool) -> Staged:
        return replay_new(self.cache, signed(self.cache, self.key, facts, note, self.clock()), at, may_displace)

    def _write(self) -> None:
        """Put the unwritten lines in the log, and tell the cache that it is level with their file."""
        if self._unwritten is None or not self._unwritten.is_wanted:
            return
        cache, lines = self.cache, self._unwritten
        self.before_writing(lines.texts)
        self.appender.write(lines.file, lines.start, lines.texts, lines.following)
        self._has_written, path = True, self.log_folder / lines.file
        written = log_files.lines_of(path, log_files.stamp(path)) if lines.following else lines.texts
        self.keep_copy(cache.head.root, written)
        for news in lines.news:
            self.tell(news)
        # The log has the events now. If the cache cannot take them, it catches up next time.
        with suppress(OSError, *CACHE_ERRORS):
            stamp = log_files.stamp(path)
            if stamp.size == lines.end:
                cache.head.recent_files[lines.file] = look_at(path, stamp)
                save_head(cache.db, cache.head)
                cache.graph.index.unwritten.clear()
                self._unwritten = None
        if self._unwritten:
            # The cache could not be brought level, so closing it rolls back what it holds of these lines.
            self.close_cache()
