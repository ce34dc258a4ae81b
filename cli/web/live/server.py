"""The live table's addresses, and the server that answers them."""

import asyncio
import gc
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import override

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from cli import dispatch
from cli.app.campaign import Campaign
from cli.web.live.guard import Guard
from cli.web.live.host import Host, NoSeat
from cli.web.live.streams import Streams
from cli.web.live.taps import Tap
from cli.web.templating import render

BODY_BYTES = 32 * 1024
CONNECTIONS = 500
COOKIE_SECONDS = 400 * 24 * 60 * 60
_FILES = {"style.css": "text/css", "live.css": "text/css", "live.js": "text/javascript"}


class LiveTable:
    def __init__(self, campaign: Campaign, public_url: str) -> None:
        self.host = Host(campaign)
        self.streams = Streams(self.host)
        self.is_secure = public_url.startswith("https:")
        # Cookies do not tell ports apart, so each campaign has its own.
        self.cookie = f"seat-{campaign.private.name}"
        routes = [
            Route("/", self.seat_page),
            Route("/seat/{secret}", self.take_seat),
            Route("/events", self.events),
            Route("/tap", self.tap, methods=["POST"], max_body_size=BODY_BYTES),
            Route("/{file}", self.page),
        ]
        handlers = {NoSeat: self.no_seat} | dict.fromkeys(dispatch.FAILURES, self.failure)
        self.app = Guard(Starlette(routes=routes, exception_handlers=handlers, lifespan=self.watching), public_url)

    @asynccontextmanager
    async def watching(self, app: Starlette) -> AsyncIterator[None]:
        watch = asyncio.create_task(self.streams.watch())
        yield
        watch.cancel()

    def secret_in(self, request: Request) -> str:
        if self.cookie not in request.cookies:
            raise NoSeat
        return request.cookies[self.cookie]

    async def take_seat(self, request: Request) -> Response:
        """Set the cookie on a page that then loads the seat's. A redirect from another site would not carry it."""
        secret = request.path_params["secret"]
        await self.streams.call(self.host.require_seat, secret)
        response = HTMLResponse(render("live/notice.html", title="Taking your seat", advice="", moves_on=True))
        response.set_cookie(
            self.cookie, secret, COOKIE_SECONDS, secure=self.is_secure, httponly=True, samesite="strict"
        )
        return response

    async def seat_page(self, request: Request) -> Response:
        chosen = request.query_params.get("as", "")
        return HTMLResponse(await self.streams.call(self.host.seat_page, self.secret_in(request), chosen))

    async def page(self, request: Request) -> Response:
        file = request.path_params["file"]
        if file in _FILES:
            return Response(render(file), media_type=_FILES[file])
        html = await self.streams.call(self.host.page, self.secret_in(request), file)
        return HTMLResponse(html) if html else _notice(404, "There is no such page", "")

    async def events(self, request: Request) -> Response:
        secret = self.secret_in(request)
        await self.streams.call(self.host.require_seat, secret)
        messages = self.streams.follow(secret, request.query_params.get("as", ""))
        return StreamingResponse(messages, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})

    async def tap(self, request: Request) -> Response:
        secret = self.secret_in(request)
        try:
            tap = msgspec.json.decode(await request.body(), type=Tap, strict=False)
        except msgspec.MsgspecError, UnicodeError, RecursionError:
            return PlainTextResponse("That is too long, too large, or not something that a page asks for.", 400)
        answer = await self.streams.call(self.host.answer, secret, tap)
        await self.streams.refresh()
        return Response(msgspec.json.encode(answer), media_type="application/json")

    async def no_seat(self, request: Request, error: Exception) -> Response:
        return _notice(401, "You have no seat here", "Scan your code again. If it has been replaced, ask the GM.")

    async def failure(self, request: Request, error: Exception) -> Response:
        self.host.tell_gm(error)
        return _notice(503, "The table cannot go on just now", "The GM's terminal says why.")


def _notice(status: int, title: str, advice: str) -> Response:
    return HTMLResponse(render("live/notice.html", title=title, advice=advice, moves_on=False), status)


class _Server(uvicorn.Server):
    """Uvicorn waits for every response to end before it stops, and a stream never does by itself."""

    def __init__(self, table: LiveTable) -> None:
        options = uvicorn.Config(table.app, log_level="error", limit_concurrency=CONNECTIONS, ws="none")
        options.timeout_graceful_shutdown, options.server_header = 2, False
        super().__init__(options)
        self.table = table

    @override
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.table.streams.end_all()
        await super().shutdown(sockets)


def run_table(campaign: Campaign, listener: socket.socket, public_url: str) -> None:
    """Serve until Ctrl-C."""
    # `cli/main.py` turns the collector off for the sake of short commands, and a server runs all evening.
    gc.enable()
    _Server(LiveTable(campaign, public_url)).run([listener])
