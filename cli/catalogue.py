"""Every command, and the module that holds it. Only the one that was typed is ever imported."""

GROUPS = {
    "Campaign": {
        "init": "starting",
        "demo": "starting",
        "status": "status",
        "session start": "sessions",
        "session end": "sessions",
        "session list": "sessions",
        "rules show": "rules",
        "rules export": "rules",
        "rules adopt": "rules",
    },
    "Characters": {
        **dict.fromkeys(("new", "spend", "buy", "trait", "finish", "adjust", "rename", "retire"), "creation"),
        **dict.fromkeys(("sheet", "party"), "sheets"),
        **dict.fromkeys(("track", "give", "condition", "note"), "table"),
    },
    "Rolling": {**dict.fromkeys(("roll", "race", "damage", "background"), "rolling"), "odds": "odds"},
    "Advancement": dict.fromkeys(("award", "train", "mark", "improve", "progress"), "advancement"),
    "History and disputes": {
        **dict.fromkeys(("log", "show", "tag"), "audit"),
        **dict.fromkeys(("why", "diff"), "sheets"),
        **dict.fromkeys(("undo", "redo"), "undoing"),
        **dict.fromkeys(("replay", "dispute", "uphold", "amend"), "disputes"),
        "stats": "stats",
        **dict.fromkeys(("verify", "repair"), "integrity"),
    },
    "A table on git": {
        "sync": "syncing",
        **dict.fromkeys(("join", "admit", "remove", "assign", "members", "reveal"), "members"),
        **dict.fromkeys(("key export", "key import"), "keys"),
    },
    "Beyond the terminal": {
        **dict.fromkeys(("play", "run", "completion"), "scripting"),
        **dict.fromkeys(("report", "export"), "sharing"),
        "query": "query",
    },
}
MODULES = {name: module for group in GROUPS.values() for name, module in group.items()}
ALIASES = {"r": "roll"}
FAMILIES = {name.split()[0] for name in MODULES if " " in name}
