"""Results for people: in the terminal, as a web page, and as plots."""
