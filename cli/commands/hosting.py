"""The live table, for players who have only a phone."""

import sys
from contextlib import suppress
from typing import Annotated

from cli.app import seats
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.declare import argument, command, option
from cli.render.reply import Json, Reply, as_json, hint, prose
from cli.render.terminal import TextRenderer
from ledger import limits
from ledger.refusal import Refusal
lazy from cli.app.members import taken_from
lazy from cli.render.members import taken_from_lines
lazy from cli.render.seats import link_blocks, table_blocks
lazy from cli.web.live import listening
lazy from cli.web.live.server import run_table


@command("invite", "writes", "invite Al Ragnar", "invite Al", in_scripts=False)
def invite(
    context: CommandContext,
    name: Annotated[str, argument("The player's own name.", "GUEST", completers.members)],
    characters: Annotated[list[str] | None, argument("Whom they play.", "[NAME]...", completers.people)] = None,
) -> Reply:
    """Give a player a seat at the live table. For one who has a seat, replace their link (GM)."""
    invited = seats.invite(context.writer, name, characters or ())
    lines = [prose(recorded.event.text) for recorded in invited.recorded]
    taken = taken_from(context.writer, invited.recorded)
    lines += taken_from_lines(taken)
    if not invited.is_new:
        lines.append(prose(f"{invited.name} has a new link, and the old one no longer works."))
    ids = [] if context.dry_run else [recorded.event.id for recorded in invited.recorded]
    data: Json = {"name": invited.name, "ids": ids, "link": invited.link or None, "taken_from": taken}
    if invited.link:
        return context.written(data, [*lines, *link_blocks({invited.name: invited.link}, TextRenderer(sys.stdout))])
    return context.written(data, [*lines, hint("For the code to scan: rollbook serve --lan")])


@command("serve", "other", "serve --lan", "serve --lan --gm", "serve --port 9000", locked=False, in_scripts=False)
def serve(
    context: CommandContext,
    lan: Annotated[bool, option("Let phones on this network in.", "--lan")] = False,
    port: Annotated[str | None, option("By default, 8420. 0 is any that is free.", "--port", value="N")] = None,
    gm: Annotated[bool, option("Show the GM's own link too.", "--gm")] = False,
    url: Annotated[str | None, option("The address of a proxy in front of it.", "--url", value="URL")] = None,
) -> Reply:
    """Run the live table, with a link and a code to scan for each seat (GM)."""
    if context.environment.in_prompt:
        raise Refusal("`serve` needs a terminal of its own.", "Run it in another, and go on playing in this one.")
    campaign, public_url = context.campaign, listening.as_origin(url) if url else ""
    name, seated = campaign.run_locked(lambda: (campaign.present.table.name, seats.seats(campaign)))
    port_number = listening.USUAL_PORT if port is None else limits.whole_number(port, "--port")
    with listening.listen(port_number, lan) as listener:
        address = public_url or f"http://{listening.lan_address() if lan else '127.0.0.1'}:{listener.getsockname()[1]}"
        links = {seat.name: seats.link_to(address, seat.secret) for seat in seated if gm or not seat.is_gm}
        campaign.run_locked(lambda: seats.remember_address(campaign, address))
        if context.json:
            sys.stdout.writelines(as_json({"url": address, "seats": links}))
        else:
            advice = _advice(is_reachable=lan or bool(url), has_guests=len(seated) > 1, shows_gm=gm)
            context.environment.show(table_blocks(name, address, links, TextRenderer(sys.stdout), advice))
        sys.stdout.flush()
        context.environment.progress.close()
        with suppress(KeyboardInterrupt):
            run_table(campaign, listener, public_url)
    # The one JSON object was printed before the server started.
    context.json = False
    return Reply({})


def _advice(is_reachable: bool, has_guests: bool, shows_gm: bool) -> list[str]:
    advice = []
    if not has_guests:
        advice.append("Nobody has a seat yet. In another terminal: rollbook invite NAME CHARACTER")
    if not is_reachable:
        advice.append("Only this machine can reach it. For phones, add --lan.")
    if not shows_gm:
        advice.append("For your own page, add --gm.")
    return advice
