"""A pack as the log holds it: JSON, without the keys that are at their defaults.

A later Rollbook can therefore add a key, and only the campaigns that use it will need that Rollbook. It also makes
each default part of the log's format, which must never change.
"""

import msgspec
from msgspec import Raw, Struct

from ledger import limits
from ledger.packs.schema import Pack, require_known_revision
from ledger.refusal import NeedsUpgrade, Refusal
from ledger.systems.protocol import NAMES, system_named
lazy from ledger.packs.shared_validation import require_sound_tables


class _Heading(Struct):
    """The keys that must be read first, because they decide the shape of the rest."""

    system: limits.Name
    revision: int = 1


def is_unknown_field(error: Exception) -> bool:
    """Whether decoding met a key that this version lacks. Only msgspec's message tells that from other mistakes."""
    return isinstance(error, msgspec.ValidationError) and str(error).startswith("Object contains unknown field")


def as_recorded(pack: Pack) -> Raw:
    return Raw(msgspec.json.encode(_without_defaults(pack)))


def _without_defaults(node: object) -> object:
    if isinstance(node, dict):
        return {key: _without_defaults(value) for key, value in node.items()}
    if isinstance(node, tuple):
        return list(map(_without_defaults, node))
    if not isinstance(node, Struct):
        return node
    kept = {}
    for field in msgspec.structs.fields(node):
        default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        if (value := getattr(node, field.name)) != default:
            kept[field.encode_name] = _without_defaults(value)
    return kept


def unpack(recorded: bytes | Raw) -> Pack:
    """Decode a recorded pack. Raises `NeedsUpgrade` if only a later Rollbook can read it."""
    heading = msgspec.json.decode(recorded, type=_Heading)
    require_known_revision(heading.revision)
    if heading.system not in NAMES:
        raise NeedsUpgrade(f"This campaign's rules are for '{heading.system}', which this Rollbook does not play.")
    try:
        return msgspec.json.decode(recorded, type=system_named(heading.system).pack)
    except msgspec.ValidationError as error:
        if is_unknown_field(error):
            raise NeedsUpgrade(f"This campaign's rules have a key that this Rollbook lacks. {error}.") from None
        raise


def require_sound(recorded: Raw) -> Pack:
    """Decode a recorded pack, and refuse one that is too large or that its game system rejects."""
    if len(recorded) > limits.PACK:
        raise Refusal(f"A rule pack takes at most {limits.PACK:,} bytes.", "Remove what the table does not use.")
    pack = unpack(recorded)
    require_sound_tables(pack)
    system_named(pack.system).check_pack(pack)
    return pack
