from recado_bot.predecessor import is_the_only_gateway
from recado_core.settings import Settings


def test_a_gateway_knows_whether_another_is_alive(tmp_path):
    settings = Settings(home=tmp_path)
    settings.run_dir.mkdir(parents=True, exist_ok=True)
    with is_the_only_gateway(settings) as first, is_the_only_gateway(settings) as second:
        assert (first, second) == (True, False)
    with is_the_only_gateway(settings) as later:
        assert later
    with is_the_only_gateway(Settings(home=tmp_path, redis_url="redis://127.0.0.1:1")) as far:
        assert not far
