"""FANGS, the Fantasy Adventure Networked Gaming System."""

from ledger.systems.fangs import advancement, checks, creation, damage, pack, paper, pool, sheet
from ledger.systems.protocol import System

SYSTEM = System(
    title="FANGS",
    pack=pack.Rules,
    sheet=sheet.Sheet,
    paper=paper.Paper,
    events=(
        checks.Check,
        checks.Race,
        damage.Damage,
        creation.New,
        creation.TakeTrait,
        creation.Finish,
        creation.Adjust,
        pool.Spend,
        advancement.Mark,
        advancement.Improve,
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
    health=sheet.health,
    aliases=sheet.aliases,
)
