"""The application (`app`), and the command line and the site that stand on it."""
