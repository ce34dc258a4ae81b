"""Plain: any other game, described by a pack."""

from ledger.systems.plain import advancement, checks, creation, pack, sheet
from ledger.systems.protocol import System

SYSTEM = System(
    title="Plain",
    pack=pack.Rules,
    sheet=sheet.Sheet,
    paper=creation.Paper,
    events=(
        checks.Check,
        creation.New,
        creation.Spend,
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
    variables=sheet.values_of,
    skills=sheet.values_of,
    progress=advancement.progress,
    suggest=advancement.suggest,
    to_paper=creation.to_paper,
    questions=creation.questions,
)
