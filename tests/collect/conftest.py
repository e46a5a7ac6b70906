import pytest
from loopback import Model, serving


@pytest.fixture(autouse=True)
def _no_keys_and_no_proxy(monkeypatch):
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
def model():
    with serving(Model()) as server:
        yield server
