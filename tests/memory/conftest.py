import pytest

from recado_memory import shelves


@pytest.fixture(autouse=True)
def _no_delays(monkeypatch):
    monkeypatch.setattr(shelves, "FLUSH_AFTER_SECONDS", 0)
    monkeypatch.setattr("recado_workers.handlers.memory_upkeep.LOAD_AFTER_SECONDS", 0)
    monkeypatch.setattr("recado_workers.handlers.memory_capture._WAIT_SECONDS", 0.2)
    monkeypatch.setattr("recado_workers.handlers.memory_forget._RETRY_SECONDS", 0.2)
