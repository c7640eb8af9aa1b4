"""Models behind an OpenAI-compatible server, and the launcher that starts vLLM."""
