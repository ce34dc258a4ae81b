"""Reading rule packs and paper sheets from TOML files, and writing them as TOML."""

import re
import tomllib
import unicodedata
from contextlib import suppress
from pathlib import Path

import msgspec
import tomli_w
from msgspec.structs import replace

from ledger import limits, names
from ledger.packs.conforming import Toml, conform, declared_names
from ledger.packs.extending import extend
from ledger.packs.schema import REVISION, Pack, at_key, require_known_revision
from ledger.refusal import Refusal
from ledger.systems.protocol import NAMES, system_named
from ledger.text import read_utf8
lazy from ledger.packs.shared_validation import require_sound_tables


def built_in() -> dict[str, Path]:
    """The files of the built-in packs, by name: each system's own under the system's name, and any examples."""
    systems_folder = Path(__file__).parents[1] / "systems"
    packs = {}
    for system in NAMES:
        for file in sorted((systems_folder / system).glob("*.toml")):
            packs[system if file.stem == "pack" else file.stem] = file
    return packs


def read_toml(path: Path) -> Toml:
    text = read_utf8(path, limits.PACK)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cure = _typographic_cure(text, str(error)) or "Text goes in quotes, as do names with spaces."
        raise Refusal(f"{path} is not valid TOML: {error}.", cure) from None


def _typographic_cure(text: str, error: str) -> str | None:
    """If the line that an error names has a word processor's quote, dash or space, say which."""
    if place := re.search(r"at line (?P<line>\d+), column (?P<column>\d+)", error):
        line = text.split("\n")[int(place["line"]) - 1]
        column = int(place["column"]) - 1
    else:
        # The error is at the end of the document.
        line = text.rstrip().split("\n")[-1]
        column = 0
    # A curly quote may have been meant to close some text, and then the error comes at the end of the line.
    for mark in line[column:] or reversed(line):
        # The letters on either side keep `loose` from stripping a space.
        plain = names.loose(f"a{mark}a")[1:-1]
        if not mark.isascii() and plain in ('"', "'", "-", " "):
            wanted = "a plain space" if plain == " " else f"a plain {plain}"
            return f"It has a {unicodedata.name(mark).lower()} (U+{ord(mark):04X}) there. Replace that with {wanted}."
    return None


def load_pack(source: str, file: Path, in_force: Pack | None = None) -> Pack:
    """The built-in pack called `source`, or else the pack in `file`, which may extend a built-in one.

    It is given the latest revision. A name that the pack `in_force` already has keeps its spelling, so that existing
    sheets still match it.
    """
    packs = built_in()
    if name := names.same(source, packs):
        file = packs[name]
    elif not file.exists():
        raise names.unknown(source, packs, "built-in pack or file called")
    document = read_toml(file)
    try:
        require_known_revision(document.get(names.same("revision", document) or ""))
        base, document = _resolve_base(document, packs)
        return with_fight_rules(_checked_pack(document, base, in_force), base)
    except Refusal as refusal:
        raise at_key(str(file), refusal) from None


def _resolve_base(document: Toml, packs: dict[str, Path]) -> tuple[Toml, Toml]:
    """The built-in pack that a document names by `extends` or `system`, and the whole pack that the document means."""
    keys = {key.lower(): key for key in document}
    extends = document.pop(keys["extends"]) if "extends" in keys else None
    base_name = extends or document.get(keys.get("system", ""))
    if not isinstance(base_name, str):
        raise Refusal("It does not say which game it is for.", 'Start it with `extends = "arg"`, or `system = ...`.')
    base = read_toml(packs[names.match(base_name, packs if extends else NAMES, "built-in pack")])
    if not extends:
        return base, document
    # House rules that say nothing of fights get as much of those rules as fits, from `with_fight_rules`.
    inherited = {key: value for key, value in base.items() if key != "fight" or key in keys}
    return base, extend(inherited, document)


def _checked_pack(document: Toml, base: Toml, in_force: Pack | None) -> Pack:
    system = system_named(base["system"])
    # The first pass mends the keys, so that the names can be found. The second gives each name one spelling.
    document = conform(document, system.pack, "", {})
    precedents = [base] if in_force is None else [msgspec.to_builtins(in_force), base]
    spellings: dict[str, str] = {}
    for name in declared_names([*precedents, document], system.pack):
        spellings.setdefault(names.fold(name), name)
    pack = msgspec.convert(conform(document, system.pack, "", spellings), system.pack)
    system_name = names.match(pack.system, (base["system"],), "system to extend")
    pack = replace(pack, system=system_name, revision=REVISION)
    if not pack.name.strip():
        raise Refusal("name: it is empty.", "Give the pack a name.")
    require_sound_tables(pack)
    system.check_pack(pack)
    return pack


def with_fight_rules(pack: Pack, base: Toml | None = None) -> Pack:
    """The pack, with any [damage] or [fight] section that it lacks taken from a built-in pack.

    That is `base` if it is given, or else the built-in pack of the same name, or else the system's own.
    A key that does not fit the pack, as when house rules have dropped the skill that it names, is left out.
    """
    if pack.damage and pack.fight:
        return pack
    system = system_named(pack.system)
    if base is None:
        namesakes = (one for one in map(read_toml, built_in().values()) if one["name"] == pack.name)
        base = next((one for one in namesakes if one["system"] == pack.system), read_toml(built_in()[pack.system]))
    donor = msgspec.convert(base, system.pack)
    assert donor.fight
    pack = replace(pack, damage=pack.damage or donor.damage)
    if pack.fight:
        return pack
    fight = type(donor.fight)()
    for key in base["fight"]:
        with suppress(Refusal):
            fuller = replace(fight, **{key: getattr(donor.fight, key)})
            system.check_pack(replace(pack, fight=fuller))
            fight = fuller
    return replace(pack, fight=fight)


def paper_from[T](document: Toml, shape: type[T], origin: str) -> T:
    """A character's sheet. `shape` is the game system's struct for one, and `origin` starts any refusal."""
    try:
        return msgspec.convert(conform(document, shape, "", {}), shape)
    except Refusal as refusal:
        raise at_key(origin, refusal) from None


def to_toml(value: object) -> str:
    return tomli_w.dumps(_without_none(msgspec.to_builtins(value)))


def _without_none(table: Toml) -> Toml:
    """TOML has no None, so a key that holds it is left out."""
    present = {key: item for key, item in table.items() if item is not None}
    return {key: _without_none(item) if isinstance(item, dict) else item for key, item in present.items()}
