"""Hidden events, as their own author sees them."""

from msgspec.structs import replace

from cli import home
from cli.call import Call
from cli.reply import Reply, prose
from cli.telling import event_lines
from ledger.events.registry import enclose
from ledger.events.secrets import Hidden, hide, unseal
from ledger.facts import Facts
from projections.story import SHORT_ID, Story, story, story_json


def own_view(call: Call, told: Story) -> Story:
    """The story with its secret opened, if it is this person's. Nothing opened is ever stored."""
    key = home.stored_key(call.shell.home)
    if (
        key
        and key.public == told.record.by
        and isinstance(told.facts, Hidden)
        and (reveal := unseal(key, told.id, told.facts))
    ):
        return replace(told, versions=(reveal.secret.opened(),), note=reveal.secret.note, secret=True)
    return told


def write_hidden(call: Call, facts: Facts) -> Reply:
    hidden = hide(call.campaign.key, enclose(call.view.rules.system, facts, call.note))
    with call.recorded(call.decide(hidden), note="") as record:
        told = own_view(call, story(call.campaign.present, record))
        hint = prose((f"Hidden from the others until: rollbook reveal {told.id[:SHORT_ID]}", "dim"), indent=2)
        return call.answer(story_json(told), [*event_lines(told, not call.dry_run), *[hint] * (not call.dry_run)])
