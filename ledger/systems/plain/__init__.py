"""Plain: any other game, described by a pack."""

from operator import attrgetter

from ledger.systems.plain import advancement, creation, figures, initiative, pack, pack_validation, paper, sheet, values
from ledger.systems.protocol import System

SYSTEM = System(
    title="Plain",
    experience_unit=("XP", "XP"),
    pack=pack.Rules,
    sheet=sheet.Sheet,
    paper=paper.Paper,
    events={
        "roll": "checks.Check",
        "attack": "attacks.Attack",
        "damage": "damage.Damage",
        "new": "creation.New",
        "spend": "spending.Spend",
        "finish": "creation.Finish",
        "adjust": "adjusting.Adjust",
        "award": "advancement.Award",
        "train": "advancement.Train",
    },
    check_pack=pack_validation.check_pack,
    figures=figures.figures,
    measure=figures.measure,
    explain=figures.explain,
    details=figures.details,
    headline=figures.headline,
    variables=values.values_of,
    skills=values.rollable_names,
    own_skills=values.own_values,
    progress=advancement.progress,
    suggest=advancement.suggest,
    to_paper=paper.to_paper,
    questions=creation.questions,
    aliases=attrgetter("aliases"),
    own_initiative=initiative.own_initiative,
)
