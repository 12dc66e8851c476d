import pytest

from recado_tools.documents import tables
from tests.standins.model import call
from tests.support.documents import excel


async def test_a_table_is_read_once_until_it_changes(recado, use, ada, monkeypatch):
    from recado_tools.documents import querying

    loads, load = [], querying._load
    monkeypatch.setattr(querying, "_load", lambda *given: loads.append(1) or load(*given))
    file = await recado.workspace(ada) / "costs.xlsx"
    file.write_bytes(excel(May=[("item", "eur"), ("tiles", 12), ("glue", 3)]))
    asked = [
        call("query_sql", paths=["costs.xlsx"], sql=f"SELECT {what}(eur) FROM costs")
        for what in ("min", "max", "avg", "sum")
    ]
    assert (await use(ada, asked[0] + asked[1] + asked[2] + asked[3])).endswith("\n15")
    assert len(loads) == 1
    file.write_bytes(excel(May=[("item", "eur"), ("tiles", 20), ("glue", 3)]))
    assert (await use(ada, asked[3])).endswith("\n23") and len(loads) == 2
    await ada.asks("the tiles are blue", "You said")
    await ada.forgets("tiles")
    await recado.settles()
    assert not list((recado.settings.files_dir / "tables").glob("*/*"))


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("item,grams\nflour,500\nsugar,100\nsea salt,\n", 3),
        ("item,grams\nflour,500\nsugar,100\nblack pepper\n", 3),
        ("shop,eur\nShell,40\nBP,35\nTotal,52\n", 3),
        ("day,shop,eur\n2026-01-01,Shell,20\n2026-01-02,BP,30\n2026-01-03,Total,50\n", 3),
        ("shop,eur\nShell,40\nBP,35\nTotal,75\n", 2),
        ("shop;eur\nShell;1.040,10\nBP;35,20\nTotal;1.075,30\n", 2),
        ("shop,eur\nShell,40\nTotal,5\nBP,35\nTotal,80\n", 3),
        ("shop,eur\nShell,40\nTotal,40\nBP,35\n", 3),
        ("item,eur\nTiles,100\nPaint,50\nSubtotal,150\nSkip,9\nSubtotal,9\nTotal,159\n", 3),
        ("item,eur\nTiles,100\nPaint,50\nSubtotal,150\nSkip,9\nVan,2\nSubtotal,11\n", 4),
        ("shop,eur\nShell,40\nBP,35\nAral,5\n,80\n", 3),
        ("shop,eur\nShell,40\nBP,35\nAral,5\n,81\n", 4),
        ("shop,eur\nShell,40\nBP,35\n\nPrinted by the till\n", 2),
    ],
)
def test_a_row_is_left_out_only_on_evidence(text, kept):
    table = tables.from_csv(text, None)
    assert len(table.rows) == kept
    assert any("left out" in note for note in table.notes) == (kept < len(text.split("\n")) - 2)


@pytest.mark.parametrize(
    ("cells", "read"),
    [
        (["850.00 DR", "1,200.50 CR"], [-850, 1200.5]),
        (["14 ene 2026", "3 de septiembre de 2026"], ["2026-01-14", "2026-09-03"]),
        (["Jan 3rd, 2026", "4-Sept-26"], ["2026-01-03", "2026-09-04"]),
        (["14 stycznia 2026", "3 lutego 2026"], None),
        (["850.00 zł", "12.00 zł"], [850, 12]),
    ],
)
def test_amounts_and_dates_are_read_or_noted(cells, read):
    table = tables.from_rows([("name", "value"), *(("x", cell) for cell in cells)], None)
    assert [row[1] for row in table.rows] == (read or cells)
    assert any("left as text" in note for note in table.notes) == (read is None)


def test_day_numbers_and_hard_spaces():
    table = tables.from_csv(
        "day,shop,count\n46036,Cafe\u0301\u00a0Sol,46036\n46037,B,46037\n", None
    )
    assert table.rows[0] == ("2026-01-14", "Café Sol", 46036)
