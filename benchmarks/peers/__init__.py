"""How each peer is run. A script that finds copies prints its groups of row numbers as JSON."""
