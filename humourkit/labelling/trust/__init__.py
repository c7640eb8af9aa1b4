"""How far labels can be trusted: their stability, and their accuracy against people."""
