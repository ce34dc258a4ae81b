"""The character that a rule test is about, so that a request need only say what is particular to it."""

from ledger.events.rolls import Mod, Side
from ledger.systems.protocol import SkillUse, system_of
from tests.support.game import GM, pack_from

PLAYER = "a player's key"


def text_of(message):
    """The words of a cause or a cure, without its actions and inputs."""
    return "".join(part for part in message if isinstance(part, str))


def used(skill, rolls=1, successes=0, awarded=0, **results):
    return SkillUse(skill, rolls, successes, results, awarded)


def adopt(game, pack):
    """Put a house rule in force for the requests that follow."""
    game.rules = pack_from(pack)


def make(game, name, values=None, **fields):
    game.new(name, values, **fields)
    return Subject(game, name)


def refusal_to_make(game, values=None, by=GM, **fields):
    typed = {key: str(value) for key, value in (values or {}).items()}
    return game.refusal("new", by=by, names=("Other",), owner=game.table.members[by].id, values=typed, **fields)


class Subject:
    def __init__(self, game, name):
        self.game, self.name, self.id = game, name, game.named(name).id

    @property
    def character(self):
        return self.game.character(self.id)

    @property
    def sheet(self):
        return self.character.sheet

    def do(self, type, **fields):
        return self.game.do(type, who=self.game.who(self.name), **fields)

    def refusal(self, type, **fields):
        return self.game.refusal(type, who=self.game.who(self.name), **fields)

    def spend(self, points, **fields):
        return self.do("spend", points=points, **fields)

    def finish(self):
        self.do("finish", forfeit=True)
        return self

    def side(self, skill=""):
        return Side(self.id, skill=skill)

    def check(self, skill, *hands, type="roll", mod=0, **fields):
        """The event of a roll. Each hand is a list of faces, and the opponent's comes second."""
        return self.game.do(type, sides=(self.side(skill),), dice=hands, mods=(Mod(mod),) if mod else (), **fields)

    def roll(self, skill, *hands, **fields):
        """The outcome of this character's own hand."""
        return self.check(skill, *hands, **fields).rolled[0]

    def refusal_to_roll(self, skill, *hands, type="roll", **fields):
        return self.game.refusal(type, sides=(self.side(skill),), dice=hands, **fields)

    def ask(self, function, *arguments):
        """Call one of the functions that the game system declares, such as `measure`, for this character."""
        return getattr(system_of(self.game.rules), function)(self.game.rules, self.character, *arguments)

    def skill(self, name):
        return self.ask("measure", ("skills", name, "value"))

    def figures(self):
        """Every number on the sheet, by its label."""
        return {figure.label: self.ask("measure", figure.path) for figure in self.ask("figures")}

    def sections(self):
        """The section in which each number is drawn, by its label."""
        return {figure.label: figure.section for figure in self.ask("figures")}

    def progress(self):
        return {prospect.name: prospect for prospect in self.ask("progress")}

    def suggestion(self, use):
        ((_, proposal),) = self.ask("suggest", [use])
        return proposal

    def fold_again(self, facts):
        """Apply an event that was decided earlier to the character as they are now, as a merge would."""
        return facts.evolve(self.id, self.character, self.game.rules, None)
