"""The ARG System."""

from ledger.systems.arg import advancement, checks, creation, pack, paper, sheet, spending
from ledger.systems.protocol import System

SYSTEM = System(
    title="ARG",
    pack=pack.Rules,
    sheet=sheet.Sheet,
    paper=paper.Paper,
    events=(
        checks.Check,
        checks.Background,
        creation.New,
        spending.Spend,
        spending.Buy,
        creation.Finish,
        creation.Adjust,
        advancement.Award,
        advancement.Train,
    ),
    check_pack=pack.check_pack,
    figures=sheet.figures,
    measure=sheet.measure,
    explain=sheet.explain,
    details=sheet.details,
    headline=sheet.headline,
    variables=sheet.variables,
    skills=sheet.skills,
    progress=advancement.progress,
    suggest=advancement.suggest,
    to_paper=paper.to_paper,
    questions=creation.questions,
)
