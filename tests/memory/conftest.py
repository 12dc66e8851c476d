import pytest

from recado_memory import shelves


@pytest.fixture(autouse=True)
def _no_delays(monkeypatch):
    monkeypatch.setattr(shelves, "FLUSH_AFTER_SECONDS", 0)
    monkeypatch.setattr("recado_workers.upkeep.memory.LOAD_AFTER_SECONDS", 0)
    monkeypatch.setattr("recado_features.memory.jobs.capture._WAIT_SECONDS", 0.2)
    monkeypatch.setattr("recado_workers.personal_data.forgetting.RETRY_SECONDS", 0.2)
