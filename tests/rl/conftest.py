import pytest

from tests.support.arms import small_proxy


@pytest.fixture(scope="package")
def fitted(tmp_path_factory):
    return small_proxy(tmp_path_factory.mktemp("fitted") / "proxy")
