"""FANGS, the Fantasy Adventure Networked Gaming System."""

from ledger.systems.fangs import advancement, creation, figures, pack, paper, sheet, wounds
from ledger.systems.protocol import System

SYSTEM = System(
    title="FANGS",
    experience_unit=("Skill Mark", "Skill Marks"),
    pack=pack.Rules,
    sheet=sheet.Sheet,
    paper=paper.Paper,
    events={
        "roll": "checks.Check",
        "attack": "attacks.Attack",
        "race": "checks.Race",
        "damage": "damage.Damage",
        "item": "items.SetItem",
        "new": "creation.New",
        "trait": "creation.TakeTrait",
        "finish": "creation.Finish",
        "adjust": "adjusting.Adjust",
        "spend": "spending.Spend",
        "mark": "advancement.Mark",
        "improve": "advancement.Improve",
        "train": "advancement.Train",
    },
    check_pack=pack.check_pack,
    figures=figures.figures,
    measure=figures.measure,
    explain=figures.explain,
    details=figures.details,
    headline=figures.headline,
    variables=sheet.characteristics_of,
    skills=sheet.rollable_names,
    own_skills=sheet.own_skills,
    progress=advancement.progress,
    suggest=advancement.suggest,
    to_paper=paper.to_paper,
    questions=creation.questions,
    wound_advice=wounds.advice,
    aliases=sheet.aliases,
)
