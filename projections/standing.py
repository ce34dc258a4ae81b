"""Which events count: what undo, amendment and the loss of a right do to them."""

from bisect import insort
from collections.abc import Iterable, Iterator

from ledger.facts import Link
from projections.ancestry import CLOCK, Ancestry, Gaps, later, sees
from projections.records import STANDS, Cut, Record, Status, Weight

Path = tuple[Record, ...]
# Real chains of undos and removals are a few long. One this long counts for nothing.
DEEPEST = 40


class Standing:
    def __init__(self, ancestry: Ancestry) -> None:
        self.ancestry = ancestry
        self.shelf = ancestry.shelf
        self.any_void = False
        # What the shelf does not have yet.
        self.to: dict[str, list[tuple[Link, Record]]] = {}
        self.of: dict[str, list[Record]] = {}
        self.influential: dict[int, list[Record]] = {}

    def link(self, kind: Link, source: Record, target: Record) -> None:
        self.to.setdefault(target.id, []).append((kind, source))
        if kind is Link.NEEDS:
            self.of.setdefault(target.id, []).append(source)
        elif kind is not Link.ABOUT:
            if source.id not in self.of:
                insort(self.influential.setdefault(source.strand.lane, []), source, key=CLOCK)
            self.of.setdefault(source.id, []).append(target)
            self.any_void |= kind >= Link.VOIDS

    def links_to(self, record: Record) -> list[tuple[Link, Record]]:
        fresh = self.to.get(record.id, [])
        return [*self.shelf.links_to(record), *fresh] if record.seq else fresh

    def unseen_influences(self, gaps: Gaps, until: int) -> list[Record]:
        found: list[Record] = []
        for lane, after in gaps:
            found += self.shelf.influences(lane, after, until)
            if held := self.influential.get(lane):
                found += later(held, after)
        return found

    def affected(self, causes: Iterable[Record]) -> list[Record]:
        """These events, and all whose standing may turn on theirs."""
        found = {record.id: record for record in causes}
        pending = [(record, False) for record in found.values()]
        while pending:
            record, dependent = pending.pop()
            following = self.of.get(record.id, [])
            if record.seq:
                following = [*following, *self.shelf.links_from(record)]
            if dependent and record.basis.weight is Weight.MEMBERSHIP:
                uses = (one for one in self.ancestry.unsaved() if record.id in one.basis.grants)
                following = [*following, *uses, *self.shelf.using(record.id)]
            for other in following:
                if other.id not in found or (other.basis.weight is Weight.MEMBERSHIP and not dependent):
                    found[other.id] = other
                    pending.append((other, True))
        return list(found.values())

    def status(self, record: Record, cut: Cut | None, path: Path = ()) -> Status:
        """An event's status among those of a cut, short of whether it fits the merged order."""
        if not sees(cut, record):
            return Status.UNSEEN
        if record.status is Status.FAULT:
            return Status.FAULT
        links, path = self.links_to(record), (*path, record)
        if self.any(Link.STRIKES, links, cut, path) or self.lacks_original(record, cut, path):
            return Status.STRUCK
        if self.any_void and self.is_void(record, cut, path):
            return Status.VOID
        return Status.REPLACED if self.any(Link.REPLACES, links, cut, path) else STANDS

    def is_struck(self, record: Record, cut: Cut | None, path: Path = ()) -> bool:
        return self.any(Link.STRIKES, self.links_to(record), cut, path)

    def any(self, kind: Link, links: list[tuple[Link, Record]], cut: Cut | None, path: Path) -> bool:
        return len(path) < DEEPEST and any(
            link is kind and source not in path and self.status(source, cut, path) <= Status.REPLACED
            for link, source in links
        )

    def lacks_original(self, record: Record, cut: Cut | None, path: Path) -> bool:
        """Whether it amends an event that no longer counts."""
        if record.type != "amend" or record.facts is None:
            return False
        needed = (self.ancestry.find(id) for link, id in record.facts.links() if link is Link.NEEDS)
        return any(one and one not in path and self.status(one, cut, path) > Status.REPLACED for one in needed)

    def authority(self, record: Record) -> Iterator[Record]:
        """An event, the grants that it used, and theirs in turn."""
        found, pending = {record}, [record]
        while pending:
            yield (record := pending.pop())
            grants = set(filter(None, map(self.ancestry.find, record.basis.grants))) - found
            found |= grants
            pending += grants

    def contests(self, record: Record, cut: Cut | None) -> list[Record]:
        return [source for link, source in self.links_to(record) if link is Link.CONTESTS and sees(cut, source)]

    def is_void(self, record: Record, cut: Cut | None, path: Path) -> bool:
        for one in self.authority(record):
            # Someone whose own seat is contested cannot contest another's.
            if any(
                not any(self.contests(grant, cut) for grant in self.authority(by)) for by in self.contests(one, cut)
            ):
                return True
            if self.any(Link.VOIDS, self.links_to(one), cut, (*path, one)):
                return True
        return False
