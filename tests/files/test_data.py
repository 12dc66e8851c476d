"""SQL over files, and the calculator."""

import contextlib
import csv
import datetime
import io
import sqlite3
import tempfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recado_core.errors import Unreadable
from recado_tools.documents import calculator, loading, sql, tables
from recado_tools.tool import ToolError
from tests.standins.model import call
from tests.support.documents import excel

CLEAN = "City,Day,Zip,Amount\nMálaga,2026-01-31,08001,1234.5\nLeón,2026-02-01,24001,-0.25\n"
SPANISH = "City;Day;Zip;Amount\nMálaga;31/01/2026;08001;1.234,50\nLeón;01/02/2026;24001;-0,25\n"
ROWS = "city | day | zip | amount\nMálaga | 2026-01-31 | 08001 | 1234.5\nLeón | 2026-02-01 | 24001 | -0.25"


def ask(content, query="SELECT * FROM sales", decimal=None):
    data = content if isinstance(content, bytes) else content.encode()
    with tempfile.TemporaryDirectory() as folder:
        loading.load(data, is_workbook=False, decimal=decimal, into=f"{folder}/kept")
        source = sql.TableSource(path="/Sales.csv", loaded=f"{folder}/kept")
        return sql.query(b"", sources=[source], sql=query, limit=60)["text"]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SPANISH,
        SPANISH.encode("cp1252"),
        SPANISH.replace("\n", "\r\n").encode("utf-8-sig"),
        SPANISH.replace(";", "\t").encode("utf-16"),
        "sep=;\n" + SPANISH,
        f"```csv\n{CLEAN}```\n",
        SPANISH.replace("Amount\n", "Amount\n;-;;€\n"),
        "Sales, by city;;;\nExported;3/2/2026;;\n;;;\n" + SPANISH + ";;;\nTotal;;;1.234,25\n",
        "Sales report\n\n" + CLEAN.replace(",", ", ").replace("\n", ",,\n\n") + "Source: the till",
        CLEAN.replace("1234.5", '"$1,234.50"').replace("-0.25", "($0.25)"),
        CLEAN.replace("1234.5", '"1\u202f234,5 €"').replace("-0.25", '"−0,25 €"'),
        CLEAN.replace("2026-01-31", "1/31/26").replace("2026-02-01", "2/1/26"),
    ],
)
def test_a_csv_as_people_save_it_reads_like_a_clean_one(content):
    assert ask(content).split("\n[")[0] == ROWS


def test_what_could_be_read_two_ways_is_said():
    assert "'1.234', read as 1234" in ask("a;b\nx;1.234\n")
    assert ask("a;b\nx;1.234\n", decimal=".") == "a | b\nx | 1.234"
    assert "the day or the month first" in ask("a,b\nx,01/02/2026\n")
    assert "text among its numbers, such as 'soon'" in ask("a,b\nx,1\ny,2\nz,soon\nw,N/A\n")
    assert "mixes units" in ask("a,b\nx,$1\ny,€2\n")
    assert ask("amount\n1,5\n2,25\n", "SELECT sum(amount) FROM sales").endswith("3.75")
    assert ask("x,7\ny,2\n", "SELECT sum(column_2) / 2 FROM sales").split("\n")[1] == "4.5"
    for content, reason in [
        ("a,b\nx,1\ny,2\nSmith, J,3\n", "row 4 has 3"),
        ('a,b\n1,"x\n2,y\n', "never closed"),
    ]:
        with pytest.raises(Unreadable, match=reason):
            ask(content)


@given(
    st.lists(
        st.tuples(st.text('abñ ,;"|\n', max_size=8), st.integers(-(10**8), 10**8)), min_size=1
    ),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_any_table_comes_back(rows, delimiter, european):
    marks = str.maketrans(".,", ",." if european else ".,")
    written = [(f"x{name}x", f"{cents / 100:,.2f}".translate(marks)) for name, cents in rows]
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows([("name", "sum"), *written])
    expected = [(f"x{name}x", cents / 100) for name, cents in rows]
    assert tables.from_csv(file.getvalue(), None).rows == expected


async def test_sql_joins_files_and_can_only_read(recado, use, ada, monkeypatch):
    folder = await recado.workspace(ada)
    (folder / "sales.csv").write_bytes(SPANISH.encode("cp1252"))
    opened = [("Shops",), (), ("City", "Opened"), ("León", datetime.date(2020, 5, 1))]
    (folder / "shops.xlsx").write_bytes(excel(Sheet1=opened, Empty=[]))
    with contextlib.closing(sqlite3.connect(folder / "staff?.db")) as database:
        database.executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE people (name, city);"
            "INSERT INTO people VALUES ('Iria', 'León')"
        )
    before = {file.name: file.read_bytes() for file in folder.iterdir()}

    async def query(text):
        return await use(ada, call("query_sql", paths=list(before), sql=text))

    assert "staff.people(name, city)\n  Iria | León" in await query("")
    joined = (
        "SELECT name, opened, amount FROM people JOIN shops USING (city) JOIN sales USING (city)"
    )
    assert "Iria | 2020-05-01 | -0.25" in await query(joined)
    for change in [
        "DELETE FROM people",
        "WITH x AS (SELECT 1) UPDATE sales SET amount = 0",
        "PRAGMA query_only = OFF",
        f"ATTACH '{folder}/new.db' AS new",
        f"VACUUM INTO '{folder}/copy.db'",
    ]:
        assert "read-only" in await query(change), change
    assert "sales(city TEXT" in await query("SELECT * FROM missing")
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
    assert "Only the first 200 rows" in await query(endless.format("i"))
    monkeypatch.setattr(sql, "SECONDS", 0.2)
    assert "took more than 0.2 s" in await query(endless.format("max(i)"))
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == before
    assert "out of reach" in await use(ada, call("query_sql", paths=["../other.db"]))
    assert await use(ada, call("calculate", expression="0.1 + 0.2")) == "0.3"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("2^64 + 1", "18446744073709551617"),
        ("round(2.675, 2) × 100", "268"),
        ("-7 % 3 + -7 // 2", "-2"),
        ("1 / 3 * 3", "1"),
        ("sqrt(2)", "1.4142135623730950488"),
        ("sin(pi) + log(8, 2)", "3"),
        ("10 ** 200", "1e+200"),
    ],
)
def test_arithmetic(expression, expected):
    assert calculator.evaluate(expression) == expected


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("9 ** 9 ** 9", "too large"),
        ("factorial(10 ** 9)", "0 to 1000"),
        ("1 / 0", "zero"),
        ("sqrt(-1)", "not defined"),
        ("1,000 + 5", "thousands"),
        ("__import__('math').pi", "not arithmetic"),
        ("'a' * 9", "not arithmetic"),
        ("-" * 1900 + "1", "not arithmetic"),
    ],
)
def test_anything_else_is_refused(expression, reason):
    with pytest.raises(ToolError, match=reason):
        calculator.evaluate(expression)
