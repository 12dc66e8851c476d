import io

import pytest
from PIL import Image

from recado_core.errors import Unreadable
from recado_features.charts import drawing
from tests.standins.model import call


async def test_a_member_gets_a_photo_with_no_tap(recado, model, use, bea):
    await use(bea, call("load", name="charts"))
    assert "make_chart" in model.last.tools
    given = {"labels": ["Еда", "家賃", "سفر"], "series": {"$5 to $9": [300, 900.5, None]}}
    (await recado.workspace(bea) / "s.csv").write_text("shop,eur\nA,1\nB,2\nA,4\n")
    query = {"paths": ["s.csv"], "sql": "SELECT shop, sum(eur) FROM s GROUP BY 1"}
    for kind in ("bar", "line"):
        assert "sent" in await use(bea, call("make_chart", kind=kind, title="May/June", **given))
    assert "A | 5" in await use(bea, call("make_chart", kind="pie", title="Shops", **query))
    await recado.settles()
    photos = [message for message in bea.messages if message.file]
    assert [(*one.attachment, one.file.name) for one in photos] == [
        ("photo", name) for name in ("May June.png", "May June.png", "Shops.png")
    ]
    assert all(Image.open(io.BytesIO(one.file.content)).width == 1200 for one in photos)
    assert not any(message.buttons for message in bea.messages)

    for kind, series, reason in [
        ("bar", {"a": [1]}, "a has 1 numbers for 2 labels"),
        ("pie", {"a": [1, -1]}, "no negative"),
        ("line", {}, "nothing to draw"),
    ]:
        wrong = call("make_chart", kind=kind, title="x", labels=["a", "b"], series=series)
        assert reason in await use(bea, wrong)


@pytest.mark.filterwarnings("error:.*missing from")
def test_no_letter_is_drawn_as_a_box(tmp_path):
    def draw(*labels):
        series = {"x": [1] * len(labels)}
        given = {"labels": list(labels), "series": series, "cache": str(tmp_path)}
        return drawing.draw(b"", kind="bar", title="", language="en", **given)

    assert draw("Ελλάδα", "中国", "한국", "ישראל", "مصر") != draw("a", "b", "c", "d", "e")
    with pytest.raises(Unreadable, match="no font here has"):
        draw("\U00030000\U00030001")


async def test_a_year_of_days_is_drawn_from_a_file(recado, use, bea):
    rows = "".join(f"{day},{70 + day % 7}\n" for day in range(365))
    (await recado.workspace(bea) / "w.csv").write_text(f"day,kg\n{rows}")
    query = {"paths": ["w.csv"], "sql": "SELECT day, kg FROM w"}
    assert "364 | 70" in await use(bea, call("make_chart", kind="line", title="Weight", **query))


@pytest.mark.parametrize(
    "start", ["Direct debit British Gas Services account " * 2, "東京電力" * 12]
)
def test_long_labels_can_be_told_apart(tmp_path, start):
    def draw(last):
        given = {"labels": [f"{start}{last}"], "series": {"x": [1]}, "cache": str(tmp_path)}
        return drawing.draw(b"", kind="bar", title="", language="en", **given)

    assert draw("一") != draw("二")
