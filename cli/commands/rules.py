"""The rules in force, and changes to them."""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec

from cli.call import Call
from cli.declare import argument, command, option
from cli.files import document
from cli.reply import BLANK, Block, Line, Reply, heading, prose
from cli.typed import Output
from ledger.events.campaign import Adopt
from ledger.packs.loading import load_pack, to_toml
from ledger.packs.schema import at_key
from ledger.refusal import Input, Refusal, Unanswered
from projections import cast
from projections.sheet import differences, sheet


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_text(item)}" for key, item in value.items() if item not in (None, (), {}, "", False))
    if isinstance(value, list | tuple):
        return ("; " if value and isinstance(value[0], dict) else ", ").join(map(_text, value))
    return "none" if value is None else {True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value)


def _flat(node: Any, key: str = "") -> dict[str, Any]:
    if not isinstance(node, dict):
        return {key: node}
    return {
        path: leaf for name, item in node.items() for path, leaf in _flat(item, f"{key}.{name}".lstrip(".")).items()
    }


@command("rules show", "reads", "rules show", "rules show --at session:3")
def show(call: Call) -> Reply:
    """Show the rules in force."""
    pack = msgspec.to_builtins(call.view.rules)

    def blocks() -> Iterator[Block]:
        yield heading(pack["name"], (f"  system {pack['system']}", "dim"))
        for section, held in pack.items():
            if held and not isinstance(held, str):
                yield from (BLANK, heading(section))
                rows = held if isinstance(held, dict) else {"": held}
                width = max(map(len, rows))
                yield from (
                    Line(["  ", (key.ljust(width), "id"), "  ", _text(row)], width + 4) for key, row in rows.items()
                )

    return Reply({"id": call.view.table.rules, "rules": pack}, blocks())


@command("rules export", "reads", "rules export -o house.toml")
def export(call: Call, output: Output = None) -> Reply:
    """Write the rules in force as TOML, to edit and adopt."""
    return document(call, [to_toml(call.view.rules)], output)


def _change(was: Any, now: Any) -> str:
    if isinstance(was, tuple) and isinstance(now, tuple) and sorted(map(_text, was)) != sorted(map(_text, now)):
        edits = [f"+ {_text(item)}" for item in now if item not in was] + [
            f"- {_text(item)}" for item in was if item not in now
        ]
        return ", ".join(edits)
    return f"{_text(was)} → {_text(now)}"


@command("rules adopt", "writes", "rules adopt house.toml", "rules adopt house.toml --dry-run")
def adopt(
    call: Call,
    source: Annotated[str, argument("A pack's file, or a built-in pack's name.", "FILE")],
    agreed: Annotated[str | None, option("Answer the question that a terminal asks.", "--agree", value="yes")] = None,
) -> Reply:
    """Change the rules from here on, showing what changes and for whom."""
    view = call.view
    pack = load_pack(source, call.shell.path(source), view.rules)
    facts = call.decide(Adopt(name=pack.name, pack=msgspec.Raw(msgspec.json.encode(pack))))
    old, new = (_flat(msgspec.to_builtins(one)) for one in (view.rules, pack))
    changes = {key: (old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}
    if not changes:
        raise Refusal("Those are already the rules in force.", "Edit the file, and adopt it again.")
    playing = cast.in_play(view)
    labels, affected = cast.labels(playing), {}
    for one in playing:
        try:
            if found := differences(sheet(view, one), sheet(view, one, pack)):
                affected[labels[one.id]] = found
        except Refusal as refusal:
            raise at_key(f"{one.name}'s sheet would not work under those rules", refusal) from None
    preview: list[Block] = [heading("Rules that change")]
    preview += (Line(["  ", (key, "id"), ": ", _change(*pair)], 4) for key, pair in changes.items())
    preview.append(heading("Sheets that change" if affected else "No sheet changes."))
    for name, found in affected.items():
        preview.append(
            Line(["  ", (name, "strong"), ": ", ", ".join(f"{label} {_change(*pair)}" for label, *pair in found)], 4)
        )
    asks = call.shell.interactive and not (call.dry_run or call.json or call.shell.in_script)
    if asks and agreed is None:
        call.shell.show(preview)
        raise Unanswered(
            "The rules were left as they are.",
            "Answer yes to adopt them.",
            "Adopt these rules? (yes/no)",
            Input("agree"),
        )
    if agreed is not None and agreed.lower() not in ("y", "yes"):
        raise Refusal("The rules were left as they are.", "Answer yes to adopt them.")
    data = {
        "changes": [{"key": key, "from": was, "to": now} for key, (was, now) in changes.items()],
        "sheets": {
            name: [{"name": label, "from": was, "to": now} for label, was, now in found]
            for name, found in affected.items()
        },
    }
    reply = call.write(
        facts, lambda _: (data, [prose(("Earlier purchases and rolls stay as they were.", "dim"), indent=2)])
    )
    return Reply(reply.data, [*([] if asks else preview), *reply.blocks])
