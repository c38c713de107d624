"""Which point each row of a survey table is a reading of."""

from collections.abc import Sequence
from itertools import accumulate

from gateway.analyses.settlement import words
from gateway.analyses.settlement.layout import TIMES, Block
from gateway.analyses.settlement.stated import Stated
from gateway.model.chainage import Chainage
from gateway.model.names import folded
from gateway.model.point_names import at_depth
from gateway.tables.measures import in_unit
from gateway.tables.table import Table


def naming_column(table: Table) -> str | None:
    if "point" in table.columns:
        return "point"
    if "chainage" in table.columns and any(map(Chainage.in_name, filter(None, table.texts("chainage")))):
        return "chainage"
    return "section" if "section" in table.columns else None


def point_names(table: Table, naming: str) -> list[str | None]:
    """Points of the same name in two sections stay apart. A section is often named in its first row alone."""
    names = table.texts(naming)
    for column in ("section", "chainage", *filter(words.is_kind_title, table.columns)):
        if naming == "point" and column in table.columns:
            cells = table.texts(column)
            pairs = {(name, cell) for name, cell in zip(names, cells, strict=True) if name and cell}
            is_shared = len(pairs) > len(dict(pairs))
            if is_shared and (column == "section" or _repeats_a_day(table, names)):
                sections = accumulate(cells, _or_above)
                names = [
                    name and "-".join(filter(None, (at, name)))
                    for at, name in zip(sections, names, strict=True)
                ]
    return names


def depth_column(table: Table, names: list[str | None] | None, block: Block, stated: Stated) -> str | None:
    """The column of depths down an inclinometer. Beside other points, a depth is only a remark."""
    column = next((each for each in table.columns if words.is_depth_title(table.title(each))), None)
    is_wall = (stated.quantity or words.direction_of([*block.titles, *block.captions])) == "wall_movement"
    return column if column and (is_wall or _repeats_a_day(table, _instruments(table, names))) else None


def _instruments(table: Table, names: list[str | None] | None) -> list[str | None]:
    """An inclinometer is often named in its first row alone."""
    return list(accumulate(names, _or_above)) if names else [""] * len(table)


def at_depths(table: Table, names: list[str | None] | None, column: str) -> list[str | None]:
    instruments = _instruments(table, names)
    return [
        name if name is None or depth is None else at_depth(name, abs(depth))
        for name, depth in zip(instruments, table.numbers(column, in_unit("m")), strict=True)
    ]


def filled_down(table: Table, column: str) -> list[str | None]:
    return (
        list(accumulate(table.texts(column), _or_above)) if column in table.columns else [None] * len(table)
    )


def spelt_alike(names: list[str | None]) -> list[str | None]:
    first: dict[str, str] = {}
    return [name and first.setdefault(folded(name), name) for name in names]


def as_one_point(names: list[str | None], *when_and_where: Sequence[object]) -> list[str | None]:
    """Two spellings of a name are one point, unless both were read at one time."""
    alike = spelt_alike(names)
    merged, apart = (len({*zip(each, *when_and_where, strict=True)}) for each in (alike, names))
    return alike if merged == apart else names


def _or_above(above: str | None, cell: str | None) -> str | None:
    return cell or above


def _repeats_a_day(table: Table, names: list[str | None]) -> bool:
    """Otherwise a point's second chainage is a slip, or that of the face."""
    times = [table.texts(column) for column in (*TIMES, "area") if column in table.columns]
    return len(set(zip(names, *times, strict=True))) < 0.9 * len(names)


def point_chainages(table: Table) -> tuple[dict[str, Chainage], list[int]]:
    """By point, which often has one only in its first row, and the rows where it cannot be read."""
    cells = table.texts("chainage")
    read = {cell: Chainage.in_name(cell) for cell in set(cells) if cell}
    rows = zip(point_names(table, "point"), cells, strict=True)
    found = {point: chainage for point, cell in rows if point and cell and (chainage := read[cell])}
    return found, [row for row, cell in enumerate(cells) if cell and not read[cell]]
