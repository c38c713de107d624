import random

from gateway.model.errors import InputError
from gateway.tables import plain
from gateway.tables.table import read_table

COLUMNS = ["time", "co", "position"]
ODD_CELLS = [
    *("", " ", " 1", "1 ", "-0", "01", "1.", "1.500", "1,5", '"1,5"', '"', "1e999", "nan", "null", "1]"),
    *("9007199254740993", "4 %", "K8+650", "K8＋650", "total", "time", "# note", "\0", "\n", "\r", "é"),
]


def random_file(chance):
    count, decimals = chance.choice([1, 2, 5, 5, 5, 5, 500, 501]), chance.choice([0, 1, 3])
    rows = [[f"{chance.uniform(-9, 99):.{decimals}f}" for _ in COLUMNS] for _ in range(count)]
    for _ in range(chance.randrange(3)):
        row, at = chance.choice(rows), chance.randrange(len(COLUMNS))
        row[at : at + 1] = chance.choices(ODD_CELLS, k=chance.choice([0, 1, 1, 1, 1, 2]))
    separator, end = chance.choice(",;\t"), chance.choice(["\n", "\r\n"])
    return end.join(separator.join(row) for row in [COLUMNS, *rows]) + end * chance.randrange(3)


def outcome(path):
    try:
        table = read_table(path, COLUMNS)
        last = table.row_number(len(table) - 1)
        return repr((last, table.texts("time"), table.numbers("co"), table.positions("position")))
    except InputError as error:
        return str(error)


def test_the_short_cuts_change_no_value_and_no_error(tmp_path, monkeypatch):
    chance, paths = random.Random(0), [tmp_path / f"{number}.csv" for number in range(250)]
    for path in paths:
        path.write_bytes(random_file(chance).encode())
    quick = list(map(outcome, paths))

    monkeypatch.setattr(plain, "blocks", lambda header: None)
    monkeypatch.setattr(plain, "numbers", lambda packed: [])

    assert quick == list(map(outcome, paths))
