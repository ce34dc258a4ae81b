import pytest

from ledger.packs.schema import Band, band_of, require_whole_range
from ledger.refusal import Refusal

MISS, HIT = Band(high=-1), Band(low=0, success=True)


def test_a_band_includes_both_its_ends_whatever_the_order_of_the_bands():
    bands = {"great": Band(low=5, success=True), "miss": MISS, "hit": Band(0, 4, True)}
    require_whole_range(bands)
    assert [band_of(bands, score) for score in (-1, 0, 4, 5)] == ["miss", "hit", "hit", "great"]


@pytest.mark.parametrize(
    ("bands", "cause"),
    [
        ({}, "bands: no band covers the lowest scores."),
        ({"hit": HIT}, "bands: no band covers the lowest scores."),
        ({"miss": MISS, "hit": Band(low=0)}, "bands: none of them is a success."),
        ({"miss": MISS, "hit": Band(0, 9, True)}, "bands.hit: nothing covers the scores above it."),
        ({"miss": Band(high=0), "hit": HIT}, "bands.hit: it overlaps 'miss'."),
        ({"miss": Band(high=-3), "hit": HIT}, "bands.hit: there is a gap from -2 to -1, after 'miss'."),
        ({"miss": Band(high=-3), "odd": Band(-2, -4), "hit": HIT}, "bands.odd: it ends at -4, before its start."),
    ],
)
def test_bands_must_cover_every_score_once(bands, cause):
    with pytest.raises(Refusal) as caught:
        require_whole_range(bands)
    assert caught.value.cause == (cause,)
