"""Defaults that the commands show in their help, which must import nothing heavy."""

NEAR_THRESHOLD = 0.8
LEAK_THRESHOLD = 0.7
RESAMPLES = 2000
DEFAULT_LABELLER = "learned-fast"
DIVERSITY_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
POLICY = "Qwen/Qwen2.5-1.5B-Instruct"
PROXY_FOLDER = "proxy"
# How wide the interval of a corrected share is wanted to be, from end to end.
WIDTH = 0.05
