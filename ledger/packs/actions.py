"""The shape of an action that a pack defines, such as a rest."""

from collections.abc import Iterator
from functools import cached_property

from ledger import names
from ledger.dice import face_numbers
from ledger.dice.comparisons import names_in_test
from ledger.dice.notation import names_in
from ledger.dice.rewriting import names_in_dice
from ledger.limits import Formula, Name, Number, Text
from ledger.packs.section import Section

# In `check` and `add`, this name stands for the skill that the user types after the action.
IT = "it"
# What formulas may use besides a character's own numbers. These come with the request:
# the value of that skill and whether it is marked, the number that was given, and the sum of the modifiers.
VALUE, MARKED, N, MOD = "value", "marked", "n", "mod"
# These come from the latest step that rolled, or from the action's check. Each is 0 until then.
FROM_ROLL = {"roll": 0, **face_numbers.BLANK}
FROM_CHECK = {"natural": 0, "total": 0, "margin": 0, "success": 0, **face_numbers.BLANK}
RESERVED = (VALUE, MARKED, N, MOD, *FROM_ROLL, *FROM_CHECK)


class Step(Section, frozen=True, omit_defaults=True):
    """What happens if the test `when` holds. Its formulas see the character as they were before the action."""

    when: Formula | None = None
    roll: Formula | None = None
    say: Text = ""
    # Counters that go to their maximum, counters that are set, and counters or values that move.
    fill: tuple[Name, ...] = ()
    set: dict[Name, Formula] = {}
    add: dict[Name, Formula] = {}
    # The conditions that begin, and those that end.
    begin: tuple[Name, ...] = ()
    end: tuple[Name, ...] = ()
    # Whether the given skill is marked afterwards.
    mark: bool | None = None

    def names_used(self) -> Iterator[str]:
        if self.when:
            yield from names_in_test(self.when)
        if self.roll:
            yield from names_in_dice(self.roll)
        for formula in (*self.set.values(), *self.add.values()):
            yield from names_in(formula)


class ActionRule(Section, frozen=True, omit_defaults=True, dict=True):
    about: Text = ""
    # A test that the character must pass, and the words for one who does not.
    needs: Formula | None = None
    otherwise: Text = ""
    # A skill to roll first, with its difficulty and a modifier.
    check: Name = ""
    vs: Name = ""
    bonus: Number = 0
    steps: tuple[Step, ...] = ()
    # Whether `progress` says how near a character is to it.
    progress: bool = False

    @cached_property
    def names_used(self) -> list[str]:
        """Every name that the action's formulas use, once each and as `names.fold` spells it."""
        needed = names_in_test(self.needs) if self.needs else ()
        used = (*needed, *(name for step in self.steps for name in step.names_used()))
        return list(dict.fromkeys(map(names.fold, used)))

    def changes_skill(self) -> bool:
        return any(step.mark is not None or IT in step.add for step in self.steps)

    def takes_skill(self) -> bool:
        return self.changes_skill() or self.check == IT or VALUE in self.names_used or MARKED in self.names_used

    def left_to_dice(self) -> set[str]:
        """The counters and values in `add` whose amount, or whose step's test, depends on dice."""
        found = set()
        for step in self.steps:
            for name, formula in step.add.items():
                used = (*names_in(formula), *(names_in_test(step.when) if step.when else ()))
                if any(one.lower() in FROM_ROLL | FROM_CHECK for one in used):
                    found.add(name)
        return found
