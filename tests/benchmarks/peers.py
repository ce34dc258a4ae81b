"""The programs that Rollbook is timed beside, each given as many entries as Rollbook has events."""

import random
import shutil
import sys
from datetime import date, timedelta

# The stricter of two floors. Calling typer, as the other does, also loads pydantic, which Rollbook avoids.
IMPORTS = """
import hashlib, sqlite3
import msgspec, nacl.signing, typer
"""
FLOOR = f"""{IMPORTS}
def main(sides: int = 20):
    print(sides)

typer.run(main)
"""

EVENTSOURCING = """
import sys
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

class Purse(Aggregate):
    def __init__(self):
        self.gold = 0

    @event("Paid")
    def pay(self, amount):
        self.gold += amount

app = Application(env={"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": sys.argv[1]})
if len(sys.argv) > 2:
    for _ in range(int(sys.argv[2]) // 1000):
        purse = Purse()
        for amount in range(999):
            purse.pay(amount)
        app.save(purse)
else:
    purses, start = {}, 1
    while page := app.recorder.select_notifications(start, 1000):
        for stored in page:
            change = app.mapper.to_domain_event(stored)
            purses[change.originator_id] = change.mutate(purses.get(change.originator_id))
        start = page[-1].id + 1
    print(sum(purse.gold for purse in purses.values()))
"""


def _postings(size, seed):
    draw = random.Random(seed)
    for index in range(size):
        day = date(2020, 1, 1) + timedelta(days=index // 200)
        yield (
            day,
            f"Shop {draw.randrange(100)}",
            f"Expenses:Gear{draw.randrange(40)}",
            draw.randint(1, 999),
            f"Assets:Hero{draw.randrange(5)}",
        )


def floors(folder):
    """The command for each of the two yardsticks of start-up."""
    commands = {}
    for name, script in {"floor": FLOOR, "imports": IMPORTS}.items():
        (folder / f"{name}.py").write_text(script)
        commands[name] = [sys.executable, str(folder / f"{name}.py")]
    return commands


def peers(folder, size, seed, run):
    """Each installed peer's command for reading `size` entries in full."""
    journal, beans, script, store = (folder / f"peer-{size}.{kind}" for kind in ("journal", "beancount", "py", "db"))
    rows = list(_postings(size, seed))
    journal.write_text(
        "".join(f"{day} {shop}\n    {to}  {amount} GP\n    {payer}\n\n" for day, shop, to, amount, payer in rows)
    )
    accounts = sorted({account for row in rows for account in (row[2], row[4])})
    entries = (f'{day} * "{shop}"\n  {to}  {amount} GP\n  {payer}\n\n' for day, shop, to, amount, payer in rows)
    beans.write_text("".join([*(f"2019-01-01 open {account}\n" for account in accounts), *entries]))
    script.write_text(EVENTSOURCING)
    store.unlink(missing_ok=True)
    run([sys.executable, str(script), str(store), str(size)])
    found = {name: [name, "-f", str(journal), "bal"] for name in ("ledger", "hledger") if shutil.which(name)}
    found["beancount"] = [sys.executable, "-m", "beancount.scripts.check", "--no-cache", str(beans)]
    found["eventsourcing"] = [sys.executable, str(script), str(store)]
    return found
