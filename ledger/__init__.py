"""What can happen in a campaign: events, the log on disk, dice and the game systems."""
