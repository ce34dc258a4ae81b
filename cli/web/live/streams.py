"""Keeping every open page up to date, through server-sent events."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec

from cli import dispatch
from cli.web.live.host import Host
from cli.web.live.regions import Regions, Viewer

# The most pages that one seat keeps up to date. One more ends the oldest.
STREAMS_PER_SEAT = 8
# In seconds, how often the log is looked at for other programs' events.
LOOK_EVERY = 0.2
# In seconds, how long a stream waits before it sends a comment, so that no proxy closes it as idle.
LONGEST_SILENCE = 20


class Stream:
    """One open page's connection. It keeps only the latest regions, so a page that reads slowly builds no queue."""

    def __init__(self, secret: str, chosen: str) -> None:
        self.secret, self.viewer = secret, Viewer(chosen)
        self.wanted: Regions = {}
        # The name of the server-sent event that ends it, for `live.js`: "gone" if its link has been replaced,
        # "crowded" if its seat has too many pages open, or "rest" if it should connect again.
        self.ending = ""
        self.has_news = asyncio.Event()

    def show(self, regions: Regions) -> None:
        self.wanted = regions
        self.has_news.set()

    def end(self, ending: str) -> None:
        self.ending = ending
        self.has_news.set()

    async def messages(self) -> AsyncIterator[bytes]:
        sent: Regions = {}
        yield b"retry: 1000\n\n"
        while not self.ending:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.has_news.wait(), LONGEST_SILENCE)
            self.has_news.clear()
            changed = {name: html for name, html in self.wanted.items() if sent.get(name) != html}
            sent = self.wanted
            if changed:
                yield b"data: " + msgspec.json.encode(changed) + b"\n\n"
            else:
                yield b":\n\n"
        yield f"event: {self.ending}\ndata:\n\n".encode()


class Streams:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.open: list[Stream] = []
        self._thread = ThreadPoolExecutor(1)
        self._stamps: object = None

    async def call[T, *Arguments](self, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Do some of the host's work on its thread."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    async def follow(self, secret: str, chosen: str) -> AsyncIterator[bytes]:
        stream = Stream(secret, chosen)
        self.open.append(stream)
        for oldest in [other for other in self.open if other.secret == secret][:-STREAMS_PER_SEAT]:
            oldest.end("crowded")
            self.open.remove(oldest)
        try:
            await self.refresh()
            async for message in stream.messages():
                yield message
        finally:
            with suppress(ValueError):
                self.open.remove(stream)

    async def refresh(self) -> None:
        """If the campaign cannot be read just now, every page is left to reconnect, and says so meanwhile."""
        streams = list(self.open)
        try:
            self._stamps = await self.call(self.host.stamps)
            found = await self.call(self.host.regions_for, [(one.secret, one.viewer) for one in streams])
        except dispatch.FAILURES as error:
            self.host.tell_gm(error)
            self._stamps = None
            for stream in streams:
                stream.end("rest")
            return
        for stream, regions in zip(streams, found, strict=True):
            if regions is None:
                stream.end("gone")
            else:
                stream.show(regions)

    async def watch(self) -> None:
        """Show what a shell or a sync has written."""
        while True:
            await asyncio.sleep(LOOK_EVERY)
            with suppress(*dispatch.FAILURES):
                if self.open and await self.call(self.host.stamps) != self._stamps:
                    await self.refresh()

    def end_all(self) -> None:
        for stream in self.open:
            stream.end("rest")
