"""Our few changes to litellm."""

from recado_core.process import litellm_setup


def test_each_finds_its_target_in_the_version_that_is_installed():
    import recado_workers.llm.stream  # noqa: F401

    assert litellm_setup.unpatched == []


def test_one_whose_target_has_moved_leaves_litellm_alone(monkeypatch):
    monkeypatch.setattr(litellm_setup, "unpatched", [])
    litellm_setup._patch("litellm.main", "no_such_name", lambda _: "patched")
    assert litellm_setup.unpatched == ["no_such_name"]
    assert not hasattr(litellm_setup.litellm.main, "no_such_name")
