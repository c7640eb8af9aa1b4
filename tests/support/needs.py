import os

import pytest

# These keep the README's test command short. CI runs them.
slow = pytest.mark.skipif(
    not os.environ.get("HUMOURKIT_TEST_EVERYTHING"), reason="slow, and HUMOURKIT_TEST_EVERYTHING is not set"
)


def unavailable(reason):
    """Skip on a contributor's machine, and fail in CI, where nothing may be missing."""
    (pytest.fail if os.environ.get("HUMOURKIT_TEST_EVERYTHING") else pytest.skip)(reason)
