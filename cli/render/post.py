"""A roll as a post for a forum."""

from cli.render.markdown import escaped
from cli.render.reply import Block, Reply, Verbatim, prose
from ledger.facts import short_id


def as_post(reply: Reply) -> Reply:
    """The reply to a roll, as one line of Markdown for a forum."""
    data = reply.data
    subject, colon, working = str(data["text"]).partition(": ")
    post = f"**{escaped(subject)}**{colon}{escaped(working)}"
    if data.get("entered"):
        post += " *(real dice)*"
    if data["id"]:
        post += f" `{short_id(str(data['id']))}`"
    blocks: list[Block] = [Verbatim([f"{post}\n"])]
    if "sync_error" in data:
        blocks.append(prose((str(data["sync_error"]), "warn")))
    return Reply(data | {"post": post}, blocks)
