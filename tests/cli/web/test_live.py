"""The live table, through a real server on loopback."""

import json
import re
import signal
import socket
from contextlib import closing

import pytest

from tests.support.live import Seat, Served, serving
from tests.support.table import EVIL, RAGNAR


@pytest.fixture
def table(gm):
    gm("demo . --system 5e", "invite Al Brann", "invite Bo Ilsa", "new Ogre --npc AC=1 HP=900 Club=9 --weapon Club=1d4")
    with serving(gm) as served:
        served.ids = {name: gm.json(f"sheet {name}")["id"] for name in ("Brann", "Ilsa", "Ogre")}
        yield served


def test_a_guests_roll_bears_their_name_and_is_written_once(gm, table):
    al, before = table.seat("Al"), len(gm.lines())
    for _ in range(2):
        assert al.tap("roll", id="same-tap", character=table.ids["Brann"], skill="Athletics", mod="2")["ok"]
    event = gm.json("show last")
    assert (event["by"], event["hosted"], event["mods"][0]["amount"], len(gm.lines())) == ("Al", True, 2, before + 1)
    gm("verify")


def test_without_a_seat_nothing_of_the_campaign_is_shown(gm, table):
    stranger, log = Seat(table.port), gm.log()
    paths = ["/", "/events", "/index.html", "/seat/wrong", "/seat/%ff", f"/sheet-{table.ids['Brann']}.html"]
    answers = [*map(stranger.get, paths), stranger.get("/tap", "{}")]
    assert {got.status for got in answers} == {401}
    assert not any("Brann" in got.text or "Mill" in got.text for got in answers) and gm.log() == log


def test_the_cookie_is_of_no_use_to_scripts_or_other_sites(table):
    cookie = Seat(table.port).get(table.links["Al"].removeprefix(table.url)).headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=strict" in cookie


@pytest.mark.parametrize(
    ("headers", "padding", "status"),
    [
        ({"Origin": "https://example.org"}, 0, 403),
        ({"Origin": "null"}, 0, 403),
        ({"Origin": ""}, 0, 403),
        ({"Host": "example.org", "Origin": "http://example.org"}, 0, 403),
        ({}, 40_000, 413),
    ],
)
def test_a_request_from_elsewhere_or_too_large_writes_nothing(gm, table, headers, padding, status):
    body = json.dumps({"id": "12345678", "action": "roll", "character": table.ids["Brann"], "skill": "STR"})
    log = gm.log()
    assert table.seat("Al").get("/tap", body + " " * padding, **headers).status == status
    assert gm.log() == log


def test_a_player_acts_only_for_their_own_character(gm, table):
    al, log, brann = table.seat("Al"), gm.log(), table.ids["Brann"]
    taps = [al.tap("track", character=table.ids[name], thing="HP", amount=-1) for name in ("Ilsa", "Ogre")]
    taps += [al.tap("line", text="award Brann 9000"), al.tap("attack", character=brann, target=table.ids["Ogre"])]
    assert [tap["ok"] for tap in taps] == [False] * 4 and gm.log() == log
    assert not any("Ogre" in tap["html"] for tap in taps)
    assert al.get(f"/sheet-{table.ids['Ogre']}.html").status == 404
    assert "Ogre" not in al.get(f"/?as={table.ids['Ogre']}").text


def test_a_refusal_has_no_command_line_in_it(table):
    al, brann = table.seat("Al"), table.ids["Brann"]
    taps = [al.tap("do", character=brann, thing="level up"), al.tap("track", character=brann, thing="slot1", amount=-1)]
    assert "cannot do" in taps[0]["html"] and "has 0 slot1" in taps[1]["html"]
    assert not any(re.search("rollbook|--", tap["html"]) for tap in taps)


def test_a_replaced_link_ends_at_once(gm, table):
    al = table.seat("Al")
    with closing(al.stream()) as stream:
        next(stream)
        gm("invite Al")
        assert "gone" in stream
    assert al.get("/").status == 401 and table.seat("Bo").get("/").status == 200


def test_the_gms_line_runs_only_the_commands_of_play(gm, table):
    seat = table.seat("GM")
    assert "Athletics" in seat.tap("line", text="track Ogre HP -3; sheet Brann")["html"]
    log = gm.log()
    lines = ["key export", "remove Al", "invite Cy", "export md", "sync", "new X --from pack.toml", "undo --erase"]
    lines += ["roll d6 --sync", "roll d6 --SYNC", "sheet Brann -o out.txt", "roll --help", "-C .. party", "run -"]
    assert [line for line in lines if seat.tap("line", text=line)["ok"]] == [] and gm.log() == log
    assert gm.json("sheet Ogre")["tracks"]["HP"] == 897


def test_a_whisper_reaches_only_its_seat_and_text_stays_text(gm, table):
    gm("note 'You know this man' --to Al", ["note", EVIL], "note 'The butler' --hidden")
    assert table.seat("Bo").tap("dice", character=table.ids["Ilsa"], text="d6+777", whisper=True)["ok"]
    pages = {name: table.seat(name).get("/").text for name in ("Al", "Bo", "GM")}
    seen = {name: [text in page for text in ("know this man", "+777", "butler")] for name, page in pages.items()}
    assert seen == {"Al": [True, False, False], "Bo": [False, True, False], "GM": [True, True, True]}
    assert not any("<img" in page for page in pages.values())


def test_a_port_that_is_taken(gm):
    gm("init --system arg")
    with socket.create_server(("127.0.0.1", 0)) as other:
        assert "is taken" in gm.refused(f"serve --port {other.getsockname()[1]}")


def test_the_gms_link_is_shown_only_on_request_and_ctrl_c_stops_it(gm):
    gm("demo .", "invite Al Ragnar")
    with gm.start("serve --port 0 --json") as server:
        shown = json.loads(server.stdout.readline())
        al = Seat(int(shown["url"].rpartition(":")[2]), shown["seats"]["Al"].removeprefix(shown["url"]))
        with closing(al.stream()) as stream:
            next(stream)
            server.send_signal(signal.SIGINT)
            assert server.communicate(timeout=20) == (b"", b"")
    assert (list(shown["seats"]), server.returncode) == (["Al"], 0)


SECRETS = re.compile(r"\b7[3-9]\d\d\b|villain|Cursed|Lurker")
GAMES = {
    "arg": ("Ragnar", "Spear", "Shield"),
    "fangs": ("Gru", "Kick", "ST"),
    "5e": ("Brann", "Melee", "AC"),
    "d100": ("", "Brawl", "Dodge"),
    "d20": ("", "Melee", "Defence"),
}


@pytest.mark.parametrize("system", GAMES)
def test_no_page_or_stream_of_a_players_holds_an_npcs_numbers(gm, system):
    """Every number of the NPC's is a little over 7,300, and so is whatever is worked out from one."""
    _, skill, defence = GAMES[system]
    gm(f"demo . --system {system}")
    hero = gm.json("party")["characters"][0]["name"]
    gm(f"invite Al {hero}", "session start", f"item {hero} Club --skill {skill} --damage 1d4")
    gm(f"new Duke --npc {skill}=7351 {defence}=7352 HP=7353 armour=7354 -m villain", "new Lurker --npc --hidden HP=7")
    gm(f"item Duke Rod --skill {skill} --damage 1d4+7355-7355", "note villain --about Duke", "condition Duke Cursed -1")
    with serving(gm) as served:
        al = served.seat("Al")
        lines = [
            f"fight start {hero} Duke",
            f"attack Duke {hero} Rod",
            f"attack {hero} Duke Club +9000 --anyway",
            "next",
        ]
        lines += [f"roll Duke {skill} -m villain", f"roll {hero} {defence} vs Duke:{defence}", "dispute last Really"]
        lines += ["amend +1", f"roll Duke {defence} vs {hero}:{defence}", "roll d6+7356 --for Duke", "damage Duke 1"]
        lines += [
            f"track Duke,{hero} HP -1",
            "track Duke HP -1d4",
            "heal Duke full",
            "undo -m villain",
            "redo",
            "fight end",
        ]
        lines += ["note Hm --about Duke", "dispute last villain", "uphold last -m villain", "roll d6", "undo", "redo"]
        texts, written = [], 0
        for line in lines:
            written += gm.attempt(line).code == 0
            with closing(al.stream()) as stream:
                texts.append(str(next(stream)))
        pending, seen = ["/"], set()
        while pending:
            if (path := pending.pop()) not in seen:
                seen.add(path)
                got = al.get(path)
                assert got.status == 200, path
                texts.append(got.text)
                pending += (f"/{file}" for file in re.findall(r'href="([\w-]+\.html)', got.text))
        assert SECRETS.search(served.seat("GM").get("/").text)
    gm("report site", "report gm-site --npcs")
    texts += (path.read_text("utf-8") for path in gm.folder.glob("site/*.html"))
    assert written >= len(lines) - 2 and any("Duke attacks" in text for text in texts)
    words = [re.sub(r"<[^>]*>|\b[0-9a-f]{7}\b", " ", text) for text in texts]
    assert [
        found.string[max(0, found.start() - 99) : found.end()] for found in map(SECRETS.search, words) if found
    ] == []
    assert any("villain" in path.read_text("utf-8") for path in gm.folder.glob("gm-site/*.html"))


def test_a_guest_takes_back_a_slip_but_never_dice(gm, table):
    al, brann = table.seat("Al"), table.ids["Brann"]
    al.tap("track", character=brann, thing="HP", amount=-5)
    assert al.tap("undo", event=gm.id("show last"))["ok"] and gm.json("sheet Brann")["tracks"]["HP"] == 36
    al.tap("roll", character=brann, skill="STR")
    assert not al.tap("undo", event=gm.id("show last"))["ok"]


def test_terms_that_do_not_fit_are_refused_and_a_death_save_counts(gm, table):
    gm("fight start Brann Ogre", "condition Brann Sore -2")
    al, brann, log = table.seat("Al"), table.ids["Brann"], gm.log()
    attack = {"character": brann, "target": table.ids["Ogre"], "thing": "Longsword"}
    assert not al.tap("attack", whisper=True, **attack)["ok"]
    assert not al.tap("dice", character=brann, text="d20", mode="advantage")["ok"] and gm.log() == log
    assert al.tap("attack", **attack)["ok"] and "2 Sore" in al.get("/").text
    gm("damage Brann 99")
    assert al.tap("roll", character=brann, skill="death save")["ok"] and gm.json("show last")["type"] == "do"


def test_a_latecomer_needs_no_restart_and_long_preparation_leaves_the_feed(gm, table):
    link = gm.json("invite Cy Ilsa")["link"]
    gm.attempt("run -", b"track Ogre HP -1\n" * 100)
    assert "Cy joined" in Seat(table.port, link.removeprefix(table.url)).get("/").text


@pytest.mark.parametrize(
    ("system", "values", "secret"),
    [("arg", "Shield=3", "Wisp has no maximum HP"), ("plain", "HP=5", "Wisp has no defence")],
)
def test_a_refused_attack_tells_only_the_gm_what_an_npc_lacks(gm, system, values, secret):
    hero = RAGNAR if system == "arg" else "new Ragnar Spear=2 HP=9"
    gm(f"init --system {system} --me GM", hero, "invite Al Ragnar")
    gm(f"new Wisp --npc {values}", "item Ragnar Spear --damage 1d6", "fight start Ragnar Wisp")
    ids = {"character": gm.json("sheet Ragnar")["id"], "target": gm.json("sheet Wisp")["id"]}
    served = Served(gm)
    try:
        to_player, to_gm = (served.seat(name).tap("attack", thing="Spear", **ids) for name in ("Al", "GM"))
        own_slip = served.seat("Al").tap("attack", thing="Axe", **ids)
    finally:
        terminal = served.kill()
    assert not to_player["ok"] and "Wisp" not in to_player["html"]
    assert secret in to_gm["html"] and secret in terminal
    assert "no weapon of Ragnar" in own_slip["html"]


def test_a_refused_undo_quotes_only_what_the_player_may_see(gm, table):
    al, brann = table.seat("Al"), table.ids["Brann"]
    gm("fight start Brann Ogre", "item Brann Dart --skill Melee --damage 1d4 --uses darts")
    al.tap("track", character=brann, thing="darts", amount=1)
    found_dart = gm.id("show last")
    al.tap("track", character=brann, thing="darts", amount=-1)
    assert "darts" in al.tap("undo", event=found_dart)["html"]
    al.tap("undo", event=gm.id("show last"))
    al.tap("attack", character=brann, target=table.ids["Ogre"], thing="Dart")
    answer = al.tap("undo", event=found_dart)
    assert not answer["ok"] and "Ogre" not in answer["html"]
    assert "AC 1" in table.seat("GM").tap("undo", event=found_dart)["html"]


def test_an_undone_note_leaves_a_page_that_is_open(gm, table):
    al, note = table.seat("Al"), gm.id("note 'plot twist'")
    gm(f"dispute {note} 'What plot twist?'")
    with closing(al.stream()) as stream:
        assert "plot twist" in next(stream)["feed"]
        gm(f"undo {note}")
        assert "plot twist" not in next(stream)["feed"]
    assert al.get(f"/event-{note}.html").status == 404 and "plot twist" in table.seat("GM").get("/").text
