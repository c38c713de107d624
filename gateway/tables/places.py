"""Where each row of a recording was taken: in metres, or at a chainage."""

from gateway.config.chainages import Chainages
from gateway.model.chainage import Chainage
from gateway.model.wording import text
from gateway.tables.table import Table

Positions = list[float | Chainage | None]


def read_positions(table: Table, areas: list[str | None], lines: Chainages) -> tuple[Positions, list[str]]:
    """And a notice of the first chainage in each column that fits no area.

    Where a row has both, as in an export, its metres are the more exact. They need its area, though.
    """
    positions: Positions = table.positions("position") if "position" in table.columns else [None] * len(table)
    notices = _strays(table, "position", positions, lines)
    if "chainage" in table.columns and lines.datums:
        marks = zip(positions, areas, table.chainages("chainage"), strict=True)
        used: Positions = [None if area and given is not None else mark for given, area, mark in marks]
        notices += _strays(table, "chainage", used, lines)
        positions = [mark or given for mark, given in zip(used, positions, strict=True)]
    return positions, notices


def _strays(table: Table, column: str, positions: Positions, lines: Chainages) -> list[str]:
    marks = {each for each in positions if isinstance(each, Chainage)}
    strays = {mark for mark in marks if not lines.find(mark)}
    if not strays:
        return []
    rows = [row for row, each in enumerate(positions) if each in strays]
    if not lines.datums:
        raise table.error(rows[0], column, text("refused.no_chainages", chainage=positions[rows[0]]))
    return [str(table.about(rows[0], column, text("chainage.rows_nowhere", count=len(rows))))]
