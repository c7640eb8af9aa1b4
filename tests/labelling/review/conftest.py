from contextlib import ExitStack

import pytest

from humourkit.labelling.review import prepare_review, serving
from tests.labelling.review.tabs import Tab


@pytest.fixture
def visit(browser):
    troubles, requests, addresses = [], [], []
    with ExitStack() as stack:

        def open_tab(url, position=1, *, beside=None, frozen=False, **options):
            """`beside` is a tab of the same browser. In a `frozen` tab, time passes only when told to."""
            context = beside.page.context if beside else browser.new_context(**{"locale": "en-GB", **options})
            stack.callback(context.close)
            if frozen:
                context.clock.install(time=0)
                context.clock.pause_at(3600)
            tab = Tab(context.new_page())
            tab.page.on("pageerror", lambda error: troubles.append(error))
            tab.page.on("request", lambda request: requests.append(request.url))
            addresses.append(url.partition("#")[0])
            tab.page.goto(url)
            return tab.at(position) if position else tab

        yield open_tab
    assert troubles == []
    assert [url for url in requests if not url.startswith(tuple(addresses))] == []


@pytest.fixture
def folder():
    return prepare_review("demo/test", "synthetic", sample=4, repeats=0).folder


@pytest.fixture
def url(folder):
    with serving(folder, port=0) as address:
        yield address
