"""All that the live table does with the campaign. One thread calls it, and each call takes the campaign's lock."""

from collections.abc import Callable, Iterable
from functools import partial
from hmac import compare_digest

from msgspec import Struct

from cli import dispatch
from cli.app.access import Reader
from cli.app.campaign import Campaign
from cli.app.seats import Seat, seats, secrets_path
from cli.parsing.script import commands_on
from cli.render.wording import in_plain_words, is_plain_advice, worded
from cli.web.live.console import Console
from cli.web.live.pages import LiveSite, page_named
from cli.web.live.receipts import Receipts
from cli.web.live.regions import Regions, Snapshot, Viewer, as_markup
from cli.web.live.taps import Tap, carry_out
from cli.web.templating import render
from ledger.log import files as log_files
from ledger.refusal import Refusal


class NoSeat(Exception):
    """A request has no secret, or one that has been replaced."""


class Answer(Struct, frozen=True):
    ok: bool
    html: str = ""


class Host:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.console = Console(campaign)
        self.receipts = Receipts(secrets_path(campaign).with_suffix(".taps"))

    def stamps(self) -> object:
        """Something that changes whenever the log or a link does."""
        links = secrets_path(self.campaign)
        return log_files.listing(self.campaign.log_folder), links.exists() and log_files.stamp(links)

    def as_seat[T](self, secret: str, work: Callable[[LiveSite], T]) -> T:
        def locked() -> T:
            seat = _seat_with(seats(self.campaign), secret)
            if seat is None:
                raise NoSeat
            with self.campaign.signing_with(seat.key):
                return work(LiveSite(Reader(self.campaign), seat))

        return self.campaign.run_locked(locked)

    def require_seat(self, secret: str) -> None:
        self.as_seat(secret, lambda site: None)

    def page(self, secret: str, file: str) -> str | None:
        return self.as_seat(secret, lambda site: page_named(site, file))

    def seat_page(self, secret: str, chosen: str) -> str:
        def html(site: LiveSite) -> str:
            regions = Viewer(chosen).regions(site, Snapshot(site.reader))
            return site.render("live/seat.html", regions=as_markup(regions))

        return self.as_seat(secret, html)

    def regions_for(self, viewers: Iterable[tuple[str, Viewer]]) -> list[Regions | None]:
        """What each viewer should now see, given their secret. One who has lost their seat gets None."""

        def locked() -> list[Regions | None]:
            reader, seated = Reader(self.campaign), seats(self.campaign)
            snapshot = Snapshot(reader)
            found: list[Regions | None] = []
            for secret, viewer in viewers:
                if seat := _seat_with(seated, secret):
                    with self.campaign.signing_with(seat.key):
                        found.append(viewer.regions(LiveSite(reader, seat), snapshot))
                else:
                    found.append(None)
            return found

        return self.campaign.run_locked(locked)

    def answer(self, secret: str, tap: Tap) -> Answer:
        respond = self._answer_command if tap.action == "line" else self._answer_button
        return self.as_seat(secret, lambda site: respond(site, tap))

    def _once[T](self, tap_id: str, work: Callable[[], T]) -> T | None:
        """Do a tap's work, or return None if it was sent before and its event is in the log."""
        if self.receipts.is_written(self.campaign.present, tap_id):
            return None
        usual = self.campaign.before_writing
        self.campaign.before_writing = partial(self.receipts.save, tap_id)
        try:
            return work()
        finally:
            self.campaign.before_writing = usual

    def _answer_button(self, site: LiveSite, tap: Tap) -> Answer:
        try:
            remarks = self._once(f"{site.seat.id}:{tap.id}", lambda: carry_out(site, tap))
        except Refusal as refusal:
            cure = [in_plain_words(refusal.cure)] if is_plain_advice(refusal.cure) else []
            return Answer(False, render("live/said.html", said=[in_plain_words(refusal.cause), *cure]))
        return Answer(True, render("live/said.html", said=remarks) if remarks else "")

    def _answer_command(self, site: LiveSite, tap: Tap) -> Answer:
        if not site.seat.is_gm:
            return Answer(False, render("live/said.html", said=["Only a GM may type commands."]))
        blocks, refusal = [], ""
        try:
            for place, words in enumerate(commands_on(tap.text)):
                blocks += self._once(f"{site.seat.id}:{tap.id}:{place}", partial(self.console.run, words)) or []
        except Refusal as error:
            refusal = f"{worded(error.cause)}\n{worded(error.cure)}"
        return Answer(not refusal, render("live/reply.html", blocks=blocks, refusal=refusal.splitlines()))

    def tell_gm(self, error: Exception) -> None:
        """The cause of a failure may name files or events, so it goes to the GM's terminal and not to a page."""
        refusal = dispatch.explained(self.console, error)
        self.campaign.tell((*refusal.cause, " ", *refusal.cure))


def _seat_with(seated: list[Seat], secret: str) -> Seat | None:
    given = secret.encode(errors="replace")
    return next((seat for seat in seated if compare_digest(seat.secret.encode(), given)), None)
