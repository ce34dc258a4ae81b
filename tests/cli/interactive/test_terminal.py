"""`play`, guided creation and completion, through a real pseudo-terminal."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cli.environment import Environment
from cli.interactive.toolbar import status_rows
from tests.support.table import ROLLBOOK

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(os.name == "nt", reason="it needs a pseudo-terminal")


def path_env(person):
    path = f"{Path(ROLLBOOK).parent}{os.pathsep}{os.environ['PATH']}"
    return person.env() | {
        "TERM": "xterm",
        "NO_COLOR": "1",
        "PROMPT_TOOLKIT_NO_CPR": "1",
        "PATH": path,
        "HOME": str(person.root),
    }


def spawn(person, program, *words):
    return pexpect.spawn(program, list(words), cwd=person.folder, env=path_env(person), encoding="utf-8", timeout=30)


def answer(child, *exchanges):
    for expected, typed in exchanges:
        child.expect_exact(expected)
        child.send(typed)


def exit_code(child):
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus


def test_play_survives_mistakes_and_sees_other_shells(ragnar):
    child = spawn(ragnar, ROLLBOOK, "play")
    answer(child, ("rollbook>", "roll Ragnar Swimming --dice 11\r"), ("limited success", ""), ("rollbook>", "rool\r"))
    answer(
        child,
        ("Did you mean roll", ""),
        ("rollbook>", 'note "open\r'),
        ("never closed", ""),
        ("rollbook>", "half typed\x03"),
    )
    answer(
        child, ("rollbook>", "roll Ragnar\r"), ("Skill:", "\x03"), ("rollbook>", "roll --help\r"), ("For example", "")
    )
    ragnar("condition Ragnar Blessed --mod 5")
    answer(child, ("rollbook>", "r Ragnar Swimming --dice 11\r"), ("+ 5 Blessed = 19", ""), ("rollbook>", "quit\r"))
    assert exit_code(child) == 0
    assert [line["type"] for line in ragnar.lines()[-3:]] == ["roll", "condition", "roll"]


def test_play_completes_and_remembers_but_not_secrets(ragnar):
    child = spawn(ragnar, ROLLBOOK, "play")
    answer(
        child, ("rollbook>", "roll ra\t"), ("gnar", " two\t"), ("Arms'", " --dice 5\r"), ("Two-handed Arms: [5]", "")
    )
    answer(child, ("rollbook>", "note butler --hidden\r"), ("reveal", ""), ("rollbook>", "\x04"))
    assert exit_code(child) == 0
    child = spawn(ragnar, ROLLBOOK, "play")
    answer(child, ("rollbook>", "\x1b[A"), ("--dice 5", "\r"), ("Two-handed Arms: [5]", ""), ("rollbook>", "\x04"))
    assert exit_code(child) == 0
    assert not any("butler" in path.read_text() for path in ragnar.home.glob("campaigns/*/history"))


def test_the_status_line_shows_the_session_and_the_party(ragnar):
    ragnar("track Ragnar HP=7/11")
    child = pexpect.spawn(
        ROLLBOOK, ["play"], cwd=ragnar.folder, env=path_env(ragnar) | {"PROMPT_TOOLKIT_NO_CPR": "0"}, encoding="utf-8"
    )
    # The toolbar is drawn once the terminal has said where the cursor is.
    answer(child, ("\x1b[6n", "\x1b[2;1R"), ("Session 1 │ Ragnar HP 7/11", "\x04"))
    assert exit_code(child) == 0


def test_to_remove_a_thing_only_its_name_is_asked_for(ragnar):
    ragnar("condition Ragnar Prone", "track Ragnar gold=1", "item Ragnar rope")
    child = spawn(ragnar, ROLLBOOK, "play")
    answer(child, ("rollbook>", "condition Ragnar --clear\r"), ("The condition:", "Prone\r"), ("no longer Prone", ""))
    answer(child, ("rollbook>", "track Ragnar --drop\r"), ("The counter:", "gold\r"), ("no longer counted", ""))
    answer(child, ("rollbook>", "item Ragnar --drop\r"), ("The item:", "\x03"), ("rollbook>", "quit\r"))
    assert exit_code(child) == 0


def test_guided_creation_shows_the_points_left(arg):
    child = spawn(arg, ROLLBOOK, "new", "Sigrun", "PHY=3")
    answer(
        child, ("Profession", "ren\r"), ("Vitality", "99\r"), ("1 to 20", ""), ("Vitality", "3\r"), ("Athletics 2", "")
    )
    answer(
        child, ("Mentality", "5\r"), ("Personality", "4\r"), ("Spirituality", "2\r"), ("Spend (Enter", "buy Medicine\r")
    )
    answer(
        child, ("Medicine 3", ""), ("Spend (Enter", "Searching 2\r"), ("Searching 1 → 3", ""), ("Spend (Enter", "\r")
    )
    assert (exit_code(child), arg.skill("Sigrun", "Searching")) == (0, 3)


def test_guided_creation_helps_and_steps_back(arg):
    child = spawn(arg, ROLLBOOK, "new", "Sigrun", "PHY=3", "VIT=3", "MEN=3", "--profession", "warrior")
    answer(child, ("Personality", "?\r"), ("such as", ""), ("Personality", "9\r"), ("Spirituality", "undo\r"))
    answer(child, ("Personality", "4\r"), ("Spirituality", "2\r"), ("Spend (Enter", "?\r"), ("Brawling", ""))
    answer(child, ("Spend (Enter", "Hiding 1; Running 1\r"), ("Spend (Enter", "undo\r"), ("Undid", ""))
    answer(child, ("Spend (Enter", "\r"))
    assert (exit_code(child), arg.json("sheet Sigrun")["attributes"]["PER"]) == (0, 4)
    assert (arg.skill("Sigrun", "Hiding"), arg.skill("Sigrun", "Running")) == (2, 1)


def test_play_takes_several_commands_on_a_line_until_one_is_refused(ragnar):
    child = spawn(ragnar, ROLLBOOK, "play")
    answer(child, ("rollbook>", "1d20+5 # attack; rool; d6\r"), ("did not run", ""))
    answer(child, ("rollbook>", "note butler \N{EM DASH}Hidden; quit\r"))
    assert exit_code(child) == 0
    assert [(line["type"], line.get("note")) for line in ragnar.lines()[-2:]] == [("dice", "attack"), ("hidden", None)]
    assert not any("butler" in path.read_text() for path in ragnar.home.glob("campaigns/*/history"))


def test_a_missing_answer_is_asked_for_without_holding_the_lock(ragnar):
    child = spawn(ragnar, ROLLBOOK, "adjust", "Ragnar", "PHY")
    answer(child, ("Change", "+1\r"), ("Reason", ""))
    ragnar("roll d6")
    child.send("a potion\r")
    assert (exit_code(child), ragnar.json("show last")["note"]) == (0, "a potion")


def test_adopting_rules_shows_the_changes_before_it_writes(arg):
    (arg.folder / "house.toml").write_text('extends = "arg"\ngroups.Social.skills.add = ["Singing"]')
    child = spawn(arg, ROLLBOOK, "rules", "adopt", "house.toml")
    answer(child, ("Ragnar: Singing none → 1", ""), ("Adopt these rules?", "no\r"))
    assert (exit_code(child), len(arg.lines())) == (1, 2)


@pytest.mark.parametrize(("shell", "options"), [("bash", "--norc"), ("zsh", "-f")])
def test_completion_in_a_posix_shell(arg, shell, options):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    child = spawn(arg, shell, options)
    setup = "autoload -Uz compinit; compinit -uD; " * (shell == "zsh")
    child.send(f'{setup}eval "$(rollbook completion {shell})"; echo RE""ADY\r')
    answer(
        child,
        ("READY", "rollbook roll Rag\t"),
        ("nar", "Pole\t"),
        ("Arms", "--dice 5\r"),
        ("Ragnar Pole Arms: [5]", "exit\r"),
    )
    assert exit_code(child) == 0


@pytest.mark.skipif(not shutil.which("fish"), reason="fish is not installed")
def test_completion_in_fish(arg):
    script = "rollbook completion fish | source; complete -C 'rollbook roll Ragnar Sw'; complete -C 'rollbook sheet R'"
    done = subprocess.run(
        ["fish", "--no-config", "-c", script], cwd=arg.folder, env=path_env(arg), capture_output=True, text=True
    )
    assert done.stdout.split() == ["Swimming", "Ragnar"]


def test_a_progress_bar_appears_once_a_job_has_taken_a_second(arg):
    program = "from cli.render.progress_bar import ProgressBar; import time; "
    program += "bar = ProgressBar(); bar(0, 4); print('quiet'); "
    child = spawn(arg, sys.executable, "-c", program + "time.sleep(1.1); bar(1, 4); time.sleep(0.3); bar.close()")
    answer(child, ("quiet", ""))
    assert child.before == ""
    answer(child, ("Working", ""), ("25%", ""))
    assert exit_code(child) == 0


def test_an_erased_note_leaves_the_prompts_history(arg):
    child = spawn(arg, ROLLBOOK, "play")
    answer(child, ("rollbook>", "roll d6\r"), ("d6: [", ""), ("rollbook>", "note 'the butler'\r"), ("Note", ""))
    answer(child, ("rollbook>", "undo --erase\r"), ("Erased", ""), ("rollbook>", "\x04"))
    assert exit_code(child) == 0
    history = next(arg.home.glob("campaigns/*/history")).read_text()
    assert ("roll d6" in history, "butler" in history) == (True, False)


def test_leaving_the_table_is_asked_about(pair):
    _, player = pair
    child = spawn(player, ROLLBOOK, "remove", "Alex")
    answer(child, ("Leave the table yourself?", "no\r"))
    assert (exit_code(child), player.json("members")["former"]) == (1, [])


def test_play_shows_the_fight_and_asks_for_damage_once_it_is_needed(ragnar):
    ragnar("item Ragnar Axe --skill One-handed --damage 1d8", "new Gob --npc HP=6", "fight start --order Ragnar,Gob")
    child = spawn(ragnar, ROLLBOOK, "play")
    answer(child, ("rollbook>", "a Gob --dice 20\r"), ("The next d20", "3\r"), ("Damage dice (1d8)", "9\r"))
    answer(child, ("cannot show 9", ""), ("Damage dice (1d8)", "5\r"), ("loses 5 HP", "quit\r"))
    assert exit_code(child) == 0
    campaign = Environment(ragnar.folder).campaign
    rows = campaign.run_locked(lambda: status_rows(campaign.present))
    assert rows == "Round 1: Ragnar's turn │ ▶ Ragnar │ Gob HP 1/6"


def test_a_live_prompt_shows_what_arrives_and_completes_a_witnessed_roll(pair):
    gm, alex = pair
    prompts = [spawn(person, ROLLBOOK, "play", "--live") for person in (gm, alex)]
    answer(prompts[1], ("rollbook>", "roll Ragnar Climbing --witness Morgan\r"))
    for prompt in prompts:
        prompt.expect_exact("[witnessed]")
    remote = gm.root / "remote.git"
    remote.rename(gm.root / "away")
    answer(prompts[0], ("rollbook>", "note 'Still playing'\r"), ("Play goes on", ""))
    (gm.root / "away").rename(remote)
    prompts[0].send("quit\r")
    assert exit_code(prompts[0]) == 0
    prompts[1].send("quit\r")
    assert exit_code(prompts[1]) == 0 and "Still playing" in alex("log")


def test_a_secret_with_a_slip_in_it_stays_out_of_the_history(pair):
    gm, _ = pair
    child = spawn(gm, ROLLBOOK, "play")
    lines = ("nte butler", "note butler --to Alex", "note butler --too Alex", "note Onward", "quit")
    answer(child, *(("rollbook>", f"{line}\r") for line in lines))
    assert exit_code(child) == 0
    (history,) = (path.read_text() for path in gm.home.glob("campaigns/*/history"))
    assert "Onward" in history and "butler" not in history


@pytest.mark.parametrize("label", ["#", "-m"])
def test_an_answer_is_no_part_of_the_label_before_it(ragnar, label):
    child = spawn(ragnar, ROLLBOOK, "roll", "Ragnar", label, "cliff")
    answer(child, ("Skill:", "Climbing\r"))
    assert child.expect(["Ragnar Climbing", "Skill:", pexpect.EOF]) == 0
    assert (exit_code(child), ragnar.json("show last")["note"]) == (0, "cliff")


def test_a_skill_is_not_asked_for_where_the_answer_would_join_the_target(ragnar):
    child = spawn(ragnar, ROLLBOOK, "roll", "Ragnar", "vs", "hard")
    assert child.expect(["does not say which skill", "Skill:"]) == 0
    assert exit_code(child) == 1


def test_an_amount_is_not_asked_for_where_the_answer_would_join_the_takers_name(ragnar):
    ragnar("track Ragnar gold +5")
    child = spawn(ragnar, ROLLBOOK, "give", "Ragnar", "gold", "to", "purse")
    assert child.expect(["does not say how many", "How many:"]) == 0
    assert exit_code(child) == 1
