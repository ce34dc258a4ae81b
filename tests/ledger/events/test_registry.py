import pytest

from ledger.events.registry import event_class, types_of
from ledger.facts import Facts
from ledger.systems.protocol import NAMES


@pytest.mark.parametrize("system", NAMES)
def test_every_event_can_be_put_into_words(system):
    assert [type for type in types_of(system) if event_class(system, type).describe is Facts.describe] == []
