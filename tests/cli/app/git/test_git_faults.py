"""Git as people have it set up, and as it fails. A failure shows git's own reason."""

import os
import shlex
import shutil
import subprocess

import pytest

from cli.app.git.branch import Branch
from tests.support.table import ROLLBOOK, Person, clone, publish

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the hooks and stand-ins are shell scripts")


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def drop_last_event(person):
    path = person.files()[0]
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-1]))


@pytest.fixture
def wiki(tmp_path):
    """A larger repository with a remote, and a commit that has not been pushed."""
    wiki = Person(tmp_path, "wiki")
    wiki.git("init -q")
    wiki.git("init -q --bare ../work.git")
    wiki.git("remote add origin ../work.git")
    wiki.git("commit -q --allow-empty -m private")
    return wiki


def inside(wiki):
    gm = Person(wiki.root, "wiki/games/ford")
    gm.home = wiki.home
    return gm


@pytest.mark.parametrize("pattern", ["games/", "/games/ford", "log/", "*.jsonl"])
def test_a_campaign_that_a_repository_ignores_gets_its_own(wiki, pattern):
    (wiki.folder / ".gitignore").write_text(f"{pattern}\n")
    assert wiki.json("init games/ford --system d20")["repository"] == str(wiki.folder / "games" / "ford")
    assert "no remote" in inside(wiki)("sync") and wiki.git("ls-remote origin") == ""


def test_otherwise_init_names_the_repository_and_the_remote(wiki):
    wiki.git("remote set-url origin https://me:hunter2@git.example.org/work.git")
    said = wiki("init games/ford --system d20")
    assert f"repository at {wiki.folder}" in said and "https://git.example.org/work.git" in said


def test_sync_does_not_add_a_campaign_that_has_since_been_ignored(wiki):
    wiki("init games/ford --system d20")
    (wiki.folder / ".gitignore").write_text("games/\n")
    assert "ignores this campaign" in inside(wiki).refused("sync") and wiki.git("ls-remote origin") == ""


@pytest.mark.parametrize("line", ["verify", "sync", "repair", "party"])
def test_a_repository_of_another_users(arg, monkeypatch, line):
    arg("sync")
    drop_last_event(arg)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "safe.directory" in arg.refused(line)


@pytest.mark.parametrize("what", ["HEAD", "HEAD:log"])
def test_a_repository_that_has_lost_an_object(arg, what):
    arg("sync")
    id = arg.git(f"rev-parse {what}")
    (arg.folder / ".git" / "objects" / id[:2] / id[2:]).unlink()
    assert "git log failed" in arg.refused("verify")


def test_a_hook_in_a_linked_work_tree(wiki):
    wiki("init games/ford --system d20")
    inside(wiki)("roll d6", "sync")
    wiki.git("worktree add -q ../linked")
    linked = Person(wiki.root, "linked/games/ford")
    drop_last_event(linked)
    script(wiki.folder / ".git" / "hooks" / "pre-commit", f'"{ROLLBOOK}" -C games/ford verify')
    done = subprocess.run(["git", "commit", "-qam", "tidy"], cwd=linked.folder, capture_output=True, text=True)
    assert (done.returncode, "is now gone" in done.stderr) == (1, True)


@pytest.fixture
def signer(tmp_path):
    """A stand-in for gpg, which signs anything and trusts every signature."""
    script(
        tmp_path / "gpg",
        'cat >/dev/null; case "$*" in *--verify*) printf "\\n[GNUPG:] GOODSIG 1 x\\n[GNUPG:] TRUST_FULLY\\n";; *) '
        'printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; '
        'printf -- "-----BEGIN PGP SIGNATURE-----\\n\\nx\\n-----END PGP SIGNATURE-----\\n";; esac',
    )
    return shlex.quote(str(tmp_path / "gpg"))


def test_a_merge_is_signed_where_commits_are(pair, signer):
    gm, alex = pair
    gm.git(f"config gpg.program {signer}")
    gm.git("config commit.gpgsign true")
    alex("roll d6", "sync")
    gm("roll d6", "sync")
    assert gm.git("log -1 --format=%s") == "Merge the table's play" and "gpgsig" in gm.git("cat-file commit HEAD")


@pytest.mark.parametrize("is_signed", [False, True])
def test_merge_verify_signatures_is_about_their_commit(pair, signer, is_signed):
    gm, alex = pair
    for person in pair:
        person.git(f"config gpg.program {signer}")
    gm.git("config merge.verifySignatures true")
    alex.git(f"config commit.gpgsign {is_signed}")
    alex("roll d6", "sync")
    gm("roll d6")
    assert gm.json("sync")["arrived"] if is_signed else "merge.verifySignatures" in gm.refused("sync")


def test_a_branchs_own_merge_options_do_not_stop_the_merge(pair):
    gm, alex = pair
    gm.git("config branch.main.mergeOptions '--squash --no-ff'")
    roll = alex.id("roll d6")
    alex("sync")
    assert (gm.json("sync")["arrived"], gm.git("status --porcelain")) == ([roll], "")


def test_a_stale_lock_on_the_remote(pair):
    gm, _ = pair
    (gm.root / "remote.git" / "refs" / "heads" / "main.lock").touch()
    gm("roll d6")
    assert "main.lock" in gm.refused("sync")


def test_a_remote_that_is_not_bare(arg):
    arg("sync")
    alex = Person(arg.root, "alex")
    alex.git("clone -q ../gm .")
    alex("join Alex")
    assert "checked out branch" in alex.refused("sync")


def test_an_old_git_is_refused_by_sync_alone(pair, tmp_path, monkeypatch):
    gm, _ = pair
    too_new = "*--diff-merges*|*--end-of-options*|*--write-tree*"
    real = shlex.quote(shutil.which("git"))
    script(
        tmp_path / "bin" / "git",
        f'case "$*" in version) echo git version 2.30.2;; {too_new}) exit 129;; *) exec {real} "$@";; esac',
    )
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    gm.drop_cache()
    gm("roll d6", "verify", "status", "party --at git:HEAD")
    assert "2.38 or later, and this is git 2.30" in gm.refused("sync")


def test_with_no_git_at_all_play_goes_on(arg, monkeypatch):
    monkeypatch.setenv("PATH", "")
    arg.drop_cache()
    arg("roll d6", "status", "init other --system d20")
    assert "not installed" in arg.refused("sync")


def test_a_partial_clone_that_is_offline(pair):
    gm, _ = pair
    gm("roll d6", "sync")
    gm.git("-C ../remote.git config uploadpack.allowFilter true")
    partial = Person(gm.root, "partial")
    partial.git(f"clone -q --filter=blob:none {(gm.root / 'remote.git').as_uri()} .")
    (gm.root / "remote.git").rename(gm.root / "away.git")
    assert partial.json("party") == gm.json("party")
    assert "partial clone" in partial.refused("verify")


@pytest.mark.parametrize("ref", ["REVERT_HEAD", "CHERRY_PICK_HEAD"])
def test_an_operation_under_way_is_known_by_its_ref(arg, ref):
    arg("sync", "roll d6")
    arg.git(f"update-ref {ref} HEAD")
    assert "is under way" in arg.refused("sync")


@pytest.mark.parametrize("entry", [".", ""])
def test_git_is_never_taken_from_the_working_folder(arg, monkeypatch, entry):
    script(arg.folder / "git", "touch ../ran")
    monkeypatch.setenv("PATH", f"{entry}{os.pathsep}{os.environ['PATH']}")
    assert (arg.process("sync").code, (arg.root / "ran").exists()) == (0, False)


@pytest.mark.parametrize("name", [f"{'x' * 300}.jsonl", ".git"])
def test_a_pushed_name_that_cannot_be_checked_out(pair, name):
    gm, alex = pair
    roll = alex.id("roll d6")
    (held,) = (path for path in alex.files() if roll.encode() in path.read_bytes())
    content = alex.git(f"hash-object -w {held}") if name != ".git" else alex.git("rev-parse HEAD:.gitattributes")

    def tree(entries):
        return subprocess.run(["git", "mktree"], cwd=alex.folder, input=entries, capture_output=True, text=True).stdout

    log = tree(f"{alex.git('ls-tree HEAD:log')}\n100644 blob {content}\t{name}\n").strip()
    top = tree(f"{alex.git('ls-tree HEAD .gitattributes')}\n040000 tree {log}\tlog\n").strip()
    alex.git(f"push -q origin {alex.git(f'commit-tree {top} -p HEAD -m trap')}:main")
    gm("roll d6")
    assert "rollbook repair" in gm.refused("sync") and gm.git("status --porcelain") == ""
    assert list(gm.json("repair")["renamed"]) == [f"log/{name}"]
    gm("sync", "verify")
    alex("sync", "verify")
    assert gm.json(f"show {roll}")["by"] == "Alex" if name != ".git" else gm.attempt(f"show {roll}").code
    assert clone(gm, "fresh").json("verify")["ok"]


def test_files_that_editors_and_macos_leave_are_ignored(arg):
    log = arg.folder / "log"
    (log / ".#x.jsonl").symlink_to("me@host.1234")
    (log / "._x.jsonl").write_bytes(b"\x00\x05\x16\x07Mac OS X\n")
    arg("roll d6", "verify", "sync")
    assert "x.jsonl" not in arg.git("ls-files")


def test_a_hidden_file_that_has_events_still_counts(arg):
    before = arg.json("party")
    (path,) = arg.files()
    path.rename(path.with_name(".old.jsonl"))
    assert (arg.attempt("party").err, arg.json("party"), arg.json("sync")["committed"]) == ("", before, 2)


def test_another_campaigns_file_is_not_published_even_after_a_repair(arg):
    publish(arg)
    other = Person(arg.root, "other")
    other("init --system d20", "note another plot")
    arg.take_lines_from(other)
    assert "rollbook repair" in arg.refused("sync")
    arg("repair", "sync")
    assert "another plot" not in arg.git("log -p --all") and clone(arg, "fresh").json("verify")["ok"]


def test_play_goes_out_once_the_remote_has_repaired_its_damage(pair):
    gm, alex = pair
    (gm.folder / "log" / "junk.jsonl").write_text("junk\n")
    gm.git("add -A")
    gm.git("commit -qm junk")
    gm.git("push -q")
    roll = alex.id("roll d6")
    alex.git("pull -q")
    gm("repair", "sync")
    alex("sync")
    assert roll in gm.json("sync")["arrived"]


@pytest.mark.parametrize("line", ["sync", "party"])
@pytest.mark.parametrize("place", ["games/ford", "games"])
def test_a_loss_is_noticed_after_the_campaign_has_moved_to_another_repository(wiki, place, line):
    wiki("init games/ford --system d20")
    gm = inside(wiki)
    gm("note one", "party")
    wiki.git(f"init -q {place}")
    gm("sync")
    other = gm.reader()
    other("note precious")
    (added,) = other.log().keys() - gm.log().keys()
    (gm.folder / "log" / added).write_bytes(other.log()[added])
    gm.git("add -A .")
    gm.git("commit -q -m more")
    gm.git("revert --no-edit HEAD")
    assert "lacks 1 committed event" in gm.refused(line)


def test_a_commit_that_is_reset_during_the_fetch_is_made_again(pair, monkeypatch):
    gm, alex = pair
    note, fetch = gm.id("note precious"), Branch.fetch

    def resetting(branch, upstream):
        monkeypatch.setattr(Branch, "fetch", fetch)
        gm.git("reset -q HEAD~1")
        return fetch(branch, upstream)

    monkeypatch.setattr(Branch, "fetch", resetting)
    gm("sync")
    assert note in alex.json("sync")["arrived"]
