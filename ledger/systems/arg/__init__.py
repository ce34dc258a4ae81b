"""The ARG System: skills in groups, an open-ended d20, and experience points (EP) that open training."""

from ledger.systems.arg import awards, creation, figures, pack, paper, sheet, training, wounds
from ledger.systems.protocol import System

SYSTEM = System(
    title="ARG",
    experience_unit=("EP", "EP"),
    pack=pack.Rules,
    sheet=sheet.Sheet,
    paper=paper.Paper,
    events={
        "roll": "checks.Check",
        "attack": "attacks.Attack",
        "background": "background.Background",
        "new": "creation.New",
        "spend": "spending.Spend",
        "buy": "spending.Buy",
        "finish": "creation.Finish",
        "adjust": "adjusting.Adjust",
        "award": "awards.Award",
        "train": "training.Train",
    },
    check_pack=pack.check_pack,
    figures=figures.figures,
    measure=figures.measure,
    explain=figures.explain,
    details=figures.details,
    headline=figures.headline,
    variables=sheet.attributes_of,
    skills=sheet.rollable_names,
    own_skills=sheet.own_skills,
    progress=training.progress,
    suggest=awards.suggest,
    to_paper=paper.to_paper,
    questions=creation.questions,
    wound_advice=wounds.advice,
)
