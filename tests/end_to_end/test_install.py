"""The built wheel holds all that `demo` and `report` need."""

import os
import subprocess
import sys
from pathlib import Path


def test_the_demo_runs_from_a_wheel_outside_the_checkout(gm, tmp_path):
    target = tmp_path / "installed"
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        target,
    ]
    subprocess.run([*install, Path(__file__).parents[2]], check=True)
    folders = {path.name for path in target.iterdir() if not path.name.startswith("rollbook-")}
    assert folders - {"bin"} == {"ledger", "projections", "cli"}
    program = "import sys, cli.main; assert 'installed' in cli.main.__file__; cli.main.main()"
    for line in ("demo . --system fangs", "report site"):
        env = gm.env() | {"PYTHONPATH": os.fspath(target)}
        done = subprocess.run(
            [sys.executable, "-c", program, *line.split()], cwd=gm.folder, env=env, capture_output=True
        )
        assert done.returncode == 0, done.stderr
    assert gm.skill("Gru", "Stomp") == 8 and (gm.folder / "site" / "style.css").exists()
