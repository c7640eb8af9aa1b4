import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

from humourkit.cli import main
from tests.support.needs import unavailable
from tests.support.stub_server import StubServer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
DATA = Path(os.environ["HUMOURKIT_DATA"]).resolve() if os.environ.get("HUMOURKIT_DATA") else None


def pytest_configure(config):
    if config.getoption("numprocesses"):  # Workers that each took every core would only slow each other.
        os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Every test works offline in an empty folder, away from the user's cache and settings."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HUMOURKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("HUMOURKIT_OFFLINE", "1")
    for name in (
        "HUMOURKIT_DATA",
        "HUMOURKIT_MIRROR",
        "HUMOURKIT_API_KEY",
        "GITHUB_ACTIONS",
        "GITHUB_WORKSPACE",
        "COLUMNS",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def data_dir():
    return DATA or unavailable("HUMOURKIT_DATA does not name a folder of the real corpora")


@pytest.fixture
def real(data_dir, isolated, monkeypatch):
    monkeypatch.setenv("HUMOURKIT_DATA", str(data_dir))
    return data_dir


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as exit_:
            main(
                [
                    word
                    for argument in arguments
                    for word in (argument.split() if isinstance(argument, str) else [str(argument)])
                ]
            )
        ran = Ran(exit_.value.code or 0, *capsys.readouterr())
        assert "Traceback" not in ran.err, ran.err
        return ran

    return run


@pytest.fixture
def server():
    with StubServer() as stub:
        yield stub


@pytest.fixture(scope="module")
def browser():
    found = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not found:
        unavailable("there is no chromium on PATH, and CHROMIUM does not name one")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=QUIET)


@pytest.fixture(scope="session")
def distilgpt2():
    from humourkit.errors import ModelError
    from humourkit.models.local.scorer import load_scorer

    try:
        return load_scorer("distilbert/distilgpt2", device="cpu")
    except ModelError as error:
        unavailable(str(error))


@pytest.fixture(scope="session")
def tiny():
    from tests.support.tiny import tiny_scorer

    return tiny_scorer()


@pytest.fixture(scope="session")
def tiny_folder(tiny, tmp_path_factory):
    from tests.support.tiny import saved

    return saved(tiny, tmp_path_factory.mktemp("model"))
