"""SQL over the documented tables."""

import pytest


@pytest.mark.parametrize(
    "sql",
    [
        "delete from characters",
        "drop table events",
        "attach 'x.db' as x",
        "pragma user_version = 1",
        "vacuum into 'x.db'",
        "select 1; delete from skills",
        "update skills set value = 9 returning *",
        "select load_extension('x')",
    ],
)
@pytest.mark.parametrize("at", [[], ["--at", "last"]])
def test_a_query_only_reads(ragnar, sql, at):
    before = ragnar("export json")
    assert "select" in ragnar.refused(["query", sql, *at])
    assert ragnar("export json") == before and not list(ragnar.root.rglob("x.db"))


def test_an_endless_query_is_stopped(ragnar, monkeypatch):
    monkeypatch.setattr("cli.app.query.QUERY_SECONDS", 0.2)
    assert "seconds" in ragnar.refused(
        ["query", "with recursive n as (select 1 union all select 1 from n) select count(*) from n"]
    )
