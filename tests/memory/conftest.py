import pytest


@pytest.fixture(autouse=True)
def _no_delays(monkeypatch):
    monkeypatch.setattr("recado_workers.upkeep.memory.LOAD_AFTER_SECONDS", 0)
    monkeypatch.setattr("recado_features.memory.jobs.capture._WAIT_SECONDS", 0.2)
    monkeypatch.setattr("recado_workers.upkeep.memory._AFTER_A_FAILURE_SECONDS", 0.2)
    monkeypatch.setattr("recado_memory.memories.MEANING_SECONDS", 60)  # these are no tests of speed
    monkeypatch.setattr("recado_workers.turns.prompt._RECALL_SECONDS", 60)
