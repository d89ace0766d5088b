"""The game of `regnb games` in a browser, with a person as one side."""
