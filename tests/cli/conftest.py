import pytest

from tests.support.table import EVIL


@pytest.fixture
def played(gm):
    gm(
        "demo .",
        ["note", EVIL],
        ["rename", "Sigrun", '<b>"Sig"&'],
        ["dispute", "last", EVIL],
        ["track", "Ragnar", "<i>", "+1"],
    )
    gm(
        *["track Ragnar gold +1"] * 14,
        "note =HYPERLINK(1) -m @cmd",
        "roll Ragnar Hiding --mod -30",
        "retire Ragnar",
        "undo",
    )
    return gm
