"""Every command as the benchmark types it. `{names}` are ids and folders from the campaign at hand."""

from typing import NamedTuple


class Case(NamedTuple):
    """`before` and `after` are untimed, and leave the campaign ready for the case to run again.

    The kinds `replay` and `output` go through the whole log.
    """

    name: str
    kind: str
    line: str
    before: str = ""
    after: str = ""


def reads(*lines):
    return [Case(line.replace("{", "").replace("}", ""), "read", line) for line in lines]


def writes(*lines, before="", after="undo"):
    return [Case(line.replace("{", "").replace("}", ""), "write", line, before, after) for line in lines]


SKILL = {"arg": "Climbing", "fangs": "Climb", "plain": "Stealth"}
FRESH = {
    "arg": "new Fresh PHY=4 VIT=3 MEN=2 PER=3 SPI=2 --profession warrior",
    "fangs": "new Fresh ST=15 AG=12",
    "plain": "new Fresh DEX=14",
}
OWN, GUEST = "key import {scratch}/own.key --replace", "key import {scratch}/guest.key --replace"
GRIND = "; ".join(f"award Fresh {skill} 10" for skill in ("Climbing", "Running", "Jumping", "Swimming", "Endurance"))

TROLL = "new Troll --npc HP=9000 SP=9000 gold=5; item Ragnar Club --skill {skill} --damage 1d6; heal Ragnar full"
FIGHT, PEACE = f"{TROLL}; fight start Ragnar Troll", "fight end; retire Troll"


def of_system(system):
    fresh, ready = FRESH[system], f"{FRESH[system]}; finish Fresh --forfeit"
    own = {
        "arg": [
            *writes("buy Fresh Medicine", before=fresh, after="retire Fresh"),
            *writes(
                "award Fresh Climbing 3", "background Fresh literacy --class 2", before=ready, after="retire Fresh"
            ),
            *writes("train Fresh Climbing --teacher Hakon", before=f"{ready}; {GRIND}", after="retire Fresh"),
        ],
        "fangs": [
            *writes("trait Fresh Tall 5", before=fresh, after="retire Fresh"),
            *writes("mark Fresh Climb", before=ready, after="retire Fresh"),
            *writes("improve Ragnar Climb", "train Ragnar Climb --teacher Olga --teacher-skill 999"),
            *writes("race Ragnar Sigrun"),
        ],
        "plain": [
            *writes("award Ragnar 50"),
            *writes("train Fresh Stealth", before=f"{ready}; award Fresh 500", after="retire Fresh"),
        ],
    }
    return [
        *writes(fresh, "new Rat --npc --count 3 HP=4"),
        *writes("spend Fresh {skill} 1", "finish Fresh --forfeit", before=fresh, after="retire Fresh"),
        *own[system],
    ]


def cases(system):
    return [
        Case("roll", "write", "roll Ragnar {skill}"),
        Case("sheet", "read", "sheet Ragnar"),
        Case("verify", "replay", "verify"),
        *writes("roll 4d6kh3", "roll party {skill}", "roll Ragnar {skill} --hidden", "note Onward", after=""),
        *writes("track Ragnar gold +3", "condition Ragnar Sore --mod -1", "rename Sigrun Sig", "retire Sigrun"),
        *writes("roll Ragnar {skill} +1d4 luck", "roll 4d6k3 --times 6", "roll d20+5 attack vs 15", after=""),
        *writes("track party gold +3 silver +1", "track all gold +1d6"),
        *writes("give Ragnar Sigrun gold 1", before="track Ragnar gold +1"),
        *writes("adjust Ragnar {skill} +1 -m why", "tag here", "session start", "session end", "rules adopt {house}"),
        *writes("dispute {roll} Really", "amend {roll} --mod +1"),
        *writes("uphold {roll}", before="dispute {roll} Really", after=""),
        *writes("reveal last", before="roll Ragnar {skill} --hidden", after=""),
        *writes("assign Ragnar GM", after=""),
        *writes("undo", before="track Ragnar gold +1", after=""),
        *writes("redo", before="track Ragnar gold +1; undo", after=""),
        Case("undo early --cascade", "read", "undo {early} --cascade", after="redo"),
        *of_system(system),
        *writes("item Ragnar Torch", "damage Ragnar 2d6", "heal Ragnar 1d4", "adjust Ragnar Sailing=3 -m why --new"),
        *writes("do Ragnar catch breath", before="rules adopt {house}", after="undo; undo"),
        *writes("import {scratch}/few.csv"),
        *writes("fight start Ragnar Troll", before=TROLL, after=PEACE),
        *writes("attack Ragnar Troll Club --anyway", "next", "give Troll Ragnar everything", before=FIGHT, after=PEACE),
        *writes("fight add Sigrun", "fight remove Troll", before=FIGHT, after=PEACE),
        *writes("fight end", before=FIGHT, after="retire Troll"),
        *(Case(line, "read", line, FIGHT, PEACE) for line in ("fight", "odds attack Ragnar Troll Club --anyway")),
        *reads("status", "party", "progress", "members", "session list", "rules show", "rules export"),
        *reads(
            "award --suggest", "odds Ragnar {skill}", "odds 4d6kh3", "show {roll}", "replay {roll}", "replay {late}"
        ),
        *reads("sheet Ragnar --at {middle}", "party --at {middle}", "why Ragnar {skill}", "why Ragnar gold"),
        *reads("diff Ragnar {early} {middle}", "log", "log Ragnar --skill {skill} --result failure", "log --grep rope"),
        *reads("log --session 1", "stats", "stats --at {middle}", "query 'select count(*) from rolls'"),
        *reads("query 'select count(*) from events'"),
        *writes("key new", after=OWN),
        *reads("completion bash", "completion bash --line 'rollbook roll Ragnar C'", "key export"),
        *writes("run {scratch}/few.txt", "init {fresh} --system arg", "demo {fresh}", OWN, after=""),
        Case("sync", "other", "sync", before="roll d6"),
        Case("repair", "replay", "repair"),
        Case("log --limit 0", "output", "log --limit 0"),
        *(
            Case(f"export {kind}", "output", f"export {kind} -o {{scratch}}/out.{kind}")
            for kind in ("md", "csv", "json", "sqlite")
        ),
        Case("report", "output", "report {scratch}/site"),
        Case("report again", "read", "report {scratch}/site", before="report {scratch}/site; roll Ragnar {skill}"),
        # Last, because a change of members makes `query` and `export` fill their tables again.
        *writes("note Psst --to GM", "new Lurker --npc --hidden HP=9", after=""),
        *writes("invite Guest", after="remove Guest"),
        *writes("join Guest", before=GUEST, after=f"{OWN}; remove Guest"),
        *writes("admit Guest", before=f"{GUEST}; join Guest --gm; {OWN}", after="remove Guest"),
        *writes("remove Guest", before=f"{GUEST}; join Guest; {OWN}", after=""),
    ]
