"""What a query on a workbook costs, the first time and afterwards.

python -m tests.bench.tables
"""

import io
import random
import tempfile
import time
from datetime import date, timedelta

import xlsxwriter

from recado_core.errors import Unreadable
from recado_tools.documents import loading, sql
from recado_tools.workspace.textfiles import checksum

QUERY = "SELECT shop, sum(amount) FROM sales GROUP BY 1"


def workbook(rows, more_columns=0):
    chance = random.Random(1)
    with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
        sheet, day = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.write_row(0, 0, ["order", "day", "shop", "item", "count", "amount"])
        for line in range(1, rows + 1):
            words = [f"Shop {chance.randrange(40)}", f"Item {chance.randrange(10**6)}"]
            figures = [chance.randrange(9), chance.randrange(10**5) / 100]
            sheet.write_row(line, 0, [line, None, *words, *figures])
            sheet.write_datetime(line, 1, date(2020, 1, 1) + timedelta(line % 2000), day)
        sheet.write(rows, 6 + more_columns, "far" if more_columns else None)
    return saved.getvalue()


def measure(content):
    with tempfile.TemporaryDirectory() as folder:
        source, times = sql.TableSource(path="sales.xlsx", loaded=f"{folder}/kept"), []
        for first in (True, False):
            started = time.process_time()
            checksum(content)
            if first:
                loading.load(content, is_workbook=True, decimal=None, into=source["loaded"])
            assert len(sql.query(b"", sources=[source], sql=QUERY, limit=60)["rows"]) == 40
            times.append(time.process_time() - started)
    return times


def main():
    for rows in (20_000, 200_000):
        first, later = measure(workbook(rows))
        print(f"{rows:,} rows of 6 cells: {first:.2f} s of CPU, then {later:.2f} s")
    content, started = workbook(20_000, more_columns=200), time.process_time()
    try:
        measure(content)
    except Unreadable as error:
        print(f"Refused in {time.process_time() - started:.2f} s: {error}")


if __name__ == "__main__":
    main()
