complete --command rollbook --no-files --arguments '(rollbook completion fish --line (commandline -cp) 2>/dev/null)'
complete --command rollbook --force-files --condition '__fish_seen_subcommand_from run adopt import report init --from -o'
