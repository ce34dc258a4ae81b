"""From bytes to lines."""

import pytest

from ledger.log.envelope import digest


@pytest.mark.parametrize("padding", [(b"", b"\r"), (b" " * 2**22, b"")], ids=["CR", "spaces"])
def test_a_line_is_the_same_line_however_it_is_read(ragnar, padding):
    """An id that covers a CR, and a line that is only too long with its padding, are both plain damage."""
    ragnar("roll Ragnar Climbing", "roll Ragnar Climbing")
    ragnar.drop_journal()
    path = ragnar.files()[0]
    *rest, last = path.read_bytes().splitlines()
    last = padding[0] + last[:7] + digest(last[40:] + padding[1]).encode() + last[39:] + padding[1]
    path.write_bytes(b"\n".join([*rest, last, b""]))
    assert f"line {len(rest) + 1}" in ragnar.refused("log")
    assert "Ragnar Climbing" in ragnar("repair", "log")
