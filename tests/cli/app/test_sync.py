"""Sync on real repositories, in the states that people leave them in."""

import os
import shlex

import pytest

from tests.support.table import RAGNAR, ROLLBOOK, Person, clone, publish


def test_with_no_remote_it_commits_and_says_so(ragnar):
    assert "no remote" in ragnar("sync")
    assert (ragnar.git("status --porcelain"), ragnar.git("log --format=%s")) == ("", "Session 1: 5 events")
    assert "Ragnar is finished" in ragnar.git("log --format=%b")


def test_other_files_are_left_alone_through_a_real_merge(pair):
    gm, alex = pair
    for name in ("staged.md", "edited.md"):
        (gm.folder / name).write_text("one\n")
    gm.git("add edited.md")
    gm.git("commit -qm notes")
    gm.git("add staged.md")
    (gm.folder / "edited.md").write_text("two\n")
    (gm.folder / "loose.md").write_text("three\n")
    before = gm.git("status --porcelain")
    roll = alex.id("roll Ragnar Climbing")
    alex("sync")
    gm("roll d6")
    assert gm.json("sync")["arrived"] == [roll]
    assert gm.git("status --porcelain") == before
    assert "staged.md" not in gm.git("ls-tree -r origin/main")


def test_a_campaign_in_a_subfolder_of_a_larger_repository(tmp_path):
    repository = Person(tmp_path, "wiki")
    repository.git("init -q -b trunk")
    gm = Person(tmp_path, "wiki/games/the ford")
    gm.home = tmp_path / "gm-home"
    gm("init --system arg --me Morgan", RAGNAR)
    assert not (gm.folder / ".git").exists()
    gm.root = tmp_path
    publish(gm)
    Person(tmp_path, "alex").git(
        f"clone -q -b trunk -c core.autocrlf=true {shlex.quote(str(tmp_path / 'remote.git'))} ."
    )
    alex = Person(tmp_path, "alex/games/the ford")
    alex.home = tmp_path / "alex-home"
    gm("track Ragnar gold +1", "sync")
    alex("join Alex", "sync", "verify")
    gm("sync")
    alex("sync")
    assert alex.everything("--at git:HEAD") == gm.everything()


@pytest.mark.skipif(os.name == "nt", reason="the hook is a shell script")
def test_it_retries_when_someone_pushed_first(pair):
    gm, alex = pair
    roll = alex.id("roll Ragnar Climbing")
    hook = gm.folder / ".git" / "hooks" / "pre-push"
    hook.write_text(f'#!/bin/sh\nrm "$0"\ncd "{alex.folder}" && ROLLBOOK_HOME="{alex.home}" "{ROLLBOOK}" sync\n')
    hook.chmod(0o755)
    gm("roll d6")
    done = gm.json("sync")
    assert (done["arrived"], done["pushed"], hook.exists()) == ([roll], True, False)


def offline(gm, alex):
    gm.git("remote set-url origin ../nowhere.git")
    return "does not appear to be a git repository"


def rejected(gm, alex):
    hook = gm.root / "remote.git" / "hooks" / "pre-receive"
    hook.write_text("#!/bin/sh\necho not today\nexit 1\n")
    hook.chmod(0o755)
    return "not today"


def nameless(gm, alex):
    (gm.root / "gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    return "user.name"


def detached(gm, alex):
    gm.git("checkout -q --detach")
    return "detached HEAD"


def conflicting_notes(gm, alex, commit=True):
    for person in (alex, gm):
        (person.folder / "notes.md").write_text(f"{person.name}\n")
        if commit or person is alex:
            person.git("add notes.md")
            person.git("commit -qm notes")
    alex("sync")
    return "notes.md"


def uncommitted_notes(gm, alex):
    return conflicting_notes(gm, alex, commit=False)


def another_campaign(gm, alex):
    other = Person(gm.root / "other")
    other("init --system fangs")
    gm.git(f"remote set-url origin {shlex.quote(str(publish(other)))}")
    return "different campaign"


@pytest.mark.parametrize(
    "trouble", [offline, rejected, nameless, detached, conflicting_notes, uncommitted_notes, another_campaign]
)
def test_trouble_gets_a_plain_message_and_no_half_done_merge(pair, trouble):
    gm, alex = pair
    gm("roll d6")
    words = trouble(gm, alex)
    assert words in gm.refused("sync")
    assert not (gm.folder / ".git" / "MERGE_HEAD").exists() and "UU" not in gm.git("status --porcelain")
    assert all(path.read_text() == "gm\n" for path in gm.folder.glob("notes.md"))
    assert gm.json("verify")["ok"]


def test_a_remote_that_was_made_with_a_readme(arg):
    host = Person(arg.root, "host")
    host.git("init -q")
    (host.folder / "README.md").write_text("hello\n")
    host.git("add -A")
    host.git("commit -qm hello")
    host.git("clone -q --bare . ../remote.git")
    arg.git("remote add origin ../remote.git")
    arg("sync")
    assert clone(arg, "alex").json("sheet Ragnar")["name"] == "Ragnar"


def test_a_conflict_says_who_did_what_and_how_to_clear_it(pair):
    gm, alex = pair
    alex("spend Ragnar Athletics 8", "sync")
    gm("roll d6", "spend Ragnar Warrior 8", "sync")
    (conflict,) = gm.json("status")["conflicts"]
    assert (conflict["by"], "Alex's" in conflict["reason"], gm.json("verify")["ok"]) == ("Morgan", True, True)
    gm(conflict["cure"].removeprefix("rollbook "), "sync")
    alex("sync")
    assert alex.json("status")["conflicts"] == []


def test_two_characters_of_one_name(pair):
    for person in pair:
        person(RAGNAR.replace("Ragnar", "Bob"), "sync")
    alex = pair[1]
    mine = next(one["id"] for one in alex.json("party")["characters"] if (one["name"], one["owner"]) == ("Bob", "Alex"))
    assert f"Bob#{mine[:6]}" in alex.refused("roll Bob Hiding")
    assert alex.json(f"roll Bob#{mine[:6]} Hiding")["character"] == "Bob"


def test_roll_sync_takes_news_first_and_shares_after(pair):
    gm, alex = pair
    gm("condition Ragnar Blessed --mod 2", "sync")
    roll = alex.json("roll Ragnar Climbing --dice 10 --sync")
    assert (roll["total"], gm.json("sync")["arrived"]) == (13, [roll["id"]])


def test_pushed_attributes_cannot_make_git_rewrite_the_log(pair):
    gm, alex = pair
    (alex.folder / "log" / ".gitattributes").write_text("*.jsonl working-tree-encoding=UTF-16\n")
    alex.git("add log/.gitattributes")
    alex.git("commit -qm attributes")
    alex.git("push -q")
    gm("sync", "roll d6", "sync")
    alex("sync")
    assert alex.log() == gm.log()


@pytest.mark.skipif(os.name == "nt", reason="the hooks are shell scripts")
def test_a_hook_may_run_rollbook(pair):
    gm, alex = pair
    for name in ("pre-commit", "post-merge"):
        hook = gm.folder / ".git" / "hooks" / name
        hook.write_text(f'#!/bin/sh\n"{ROLLBOOK}" party >> ../hooks.txt\n')
        hook.chmod(0o755)
    alex("roll d6", "sync")
    gm("roll d6", "sync")
    assert (gm.root / "hooks.txt").read_text().count("Ragnar") == 2


def test_a_branch_that_the_table_is_not_on_is_pointed_out(pair):
    _, alex = pair
    alex.git("checkout -qb master")
    assert "git branch -u origin/main" in alex("sync")


def test_a_reverted_commit_is_no_conflict(pair):
    gm, _ = pair
    cy = clone(gm, "cy")
    cy("join Cy", "sync")
    gm.git("pull -q")
    gm.git("revert --no-edit HEAD")
    gm.git("push -q")
    cy("note back", "sync")
    gm("sync", "verify")
    assert gm.json("show last")["by"] == "Cy"


def test_repair_brings_back_a_whole_deleted_campaign(pair):
    gm, alex = pair
    before = gm.json("party")
    alex.git("rm -qr log .gitattributes")
    alex.git("commit -qm gone")
    assert "history already has a campaign" in alex.refused("init --system arg")
    alex("repair", "sync")
    assert alex.json("party") == before


@pytest.mark.parametrize(("default", "warned"), [("main", False), ("trunk", True)])
def test_a_remote_that_would_clone_empty_is_pointed_out(arg, default, warned):
    arg.git(f"init -q --bare -b {default} ../remote.git")
    arg.git("remote add origin ../remote.git")
    assert ("git clone -b main URL" in arg("sync")) is warned
