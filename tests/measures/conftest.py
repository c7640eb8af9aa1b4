import pytest

from tests.support.needs import unavailable


@pytest.fixture(scope="session")
def distilgpt2():
    from humourkit.errors import ModelError
    from humourkit.models.local_scorer import load_scorer

    try:
        return load_scorer("distilbert/distilgpt2", device="cpu")
    except ModelError as error:
        unavailable(str(error))


@pytest.fixture(scope="session")
def tiny():
    from tests.measures.tiny import tiny_scorer

    return tiny_scorer()


@pytest.fixture(scope="session")
def tiny_folder(tiny, tmp_path_factory):
    from tests.measures.tiny import saved

    return saved(tiny, tmp_path_factory.mktemp("model"))
