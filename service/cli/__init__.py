"""The `moodwire` command. Each command imports its work when it runs, which keeps `--help` quick."""
