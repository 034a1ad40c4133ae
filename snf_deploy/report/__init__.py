"""One self-contained HTML page about what a command made or measured."""
