"""Whether telling a model that a text is a joke makes its punchline cheaper."""
