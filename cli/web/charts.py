"""The geometry of the site's charts, which the templates draw as SVG."""

from msgspec import Struct

WIDTH, HEIGHT = 400, 110


class Bar(Struct, frozen=True):
    label: str
    count: int
    x: float
    width: float
    height: float


class Histogram(Struct, frozen=True):
    """`even` is the height that every bar of a fair die tends to."""

    bars: list[Bar]
    even: float


def histogram(bins: dict[str, int]) -> Histogram:
    most, step = max(bins.values()), WIDTH / len(bins)
    bars = []
    for index, (label, count) in enumerate(bins.items()):
        # A bar takes the middle eight tenths of its share of the width.
        x, width, height = (index + 0.1) * step, step * 0.8, HEIGHT * count / most
        bars.append(Bar(label, count, round(x, 1), round(width, 1), round(height, 1)))
    return Histogram(bars, round(HEIGHT * sum(bins.values()) / len(bins) / most, 1))


class Climb(Struct, frozen=True):
    """A running total by session, as the points of a stepped line."""

    points: str
    first: int
    last: int
    low: int
    high: int


def climb(gains: dict[int, int], first: int, last: int) -> Climb:
    """`gains` is by session. The chart runs from the session numbered `first` to the end of `last`."""
    totals, total = {first: 0}, 0
    for session in sorted(gains):
        total += gains[session]
        totals[session] = total
    low, high = min(0, *totals.values()), max(1, *totals.values())

    def point(session: int, value: int) -> str:
        x = WIDTH * (session - first) / (last + 1 - first)
        y = HEIGHT * (high - value) / (high - low)
        return f"{x:.1f},{y:.1f}"

    points, level = [point(first, 0)], 0
    for session, value in totals.items():
        points += (point(session, level), point(session, value))
        level = value
    return Climb(" ".join([*points, point(last + 1, level), point(last + 1, 0)]), first, last, low, high)
