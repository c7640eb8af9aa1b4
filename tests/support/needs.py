import os

import pytest


def unavailable(reason):
    """Skip on a contributor's machine, and fail in CI, where nothing may be missing."""
    (pytest.fail if os.environ.get("HUMOURKIT_TEST_EVERYTHING") else pytest.skip)(reason)
