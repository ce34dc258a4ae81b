"""Files that a command makes for its user."""


def test_a_file_of_the_users_is_replaced_only_by_force(arg):
    arg("rules export -o house.toml", "rules export -o house.toml")
    (arg.folder / "house.toml").write_text("an evening's work")
    assert "--force" in arg.refused("rules export -o house.toml")
    assert (arg.folder / "house.toml").read_text() == "an evening's work"
    assert arg.json("rules export -o house.toml --force")["file"].endswith("house.toml")
