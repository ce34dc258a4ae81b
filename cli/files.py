"""Files that a command makes for its user."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import file_digest
from pathlib import Path

from cli.call import Call
from cli.home import folder_name
from cli.reply import Reply, Verbatim, line
from ledger.log import files as log
from ledger.refusal import Refusal


def destination(call: Call, typed: str) -> Path:
    path = call.shell.path(typed).resolve()
    if path.is_relative_to(call.campaign.folder / log.FOLDER) or path.is_relative_to(call.shell.home / "identity"):
        raise Refusal(f"{typed} is among Rollbook's own files.", "Choose another place.")
    return path


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


@contextmanager
def replacing(call: Call, path: Path) -> Iterator[Path]:
    """A draft that takes the file's place once it is whole, unless that would lose someone's work."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise Refusal(f"{path} cannot be written as a file.", "Name a file in a folder that exists.")
    receipt = call.campaign.private / f"wrote-{folder_name(path)}"
    ours = receipt.read_text("ascii", "replace") if receipt.exists() else ""
    if path.exists() and path.stat().st_size and not call.force and _hash(path) != ours:
        raise Refusal(f"{path} exists, and is not as Rollbook left it.", "Name another file, or add --force.")
    draft = log.draft_of(path)
    try:
        yield draft
        receipt.write_text(_hash(draft))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def written(path: Path) -> Reply:
    return Reply({"file": str(path)}, [line(f"Wrote {path}")])


def document(call: Call, chunks: Iterable[str], output: str | None, encoding: str = "utf-8") -> Reply:
    """Text for another program, printed or saved with -o."""
    if output is None:
        return Reply({"text": "".join(chunks)} if call.json else {}, [Verbatim(chunks)])
    path = destination(call, output)
    with replacing(call, path) as draft, draft.open("w", encoding=encoding, newline="") as file:
        file.writelines(chunks)
    return written(path)
