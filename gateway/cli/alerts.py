"""`alerts`, and what an operator does to one."""

from typing import Annotated

import typer

from gateway.cli.control import Row, fetch
from gateway.cli.desk import Desk, Operator, at_desk, hands_over, new_group
from gateway.cli.evacuate import Force, Outcome, give_all_clear, under_way
from gateway.cli.terminal import STYLES, ago, print_json, print_table, say

app = new_group()

Id = Annotated[str, typer.Argument(metavar="ID", help="An alert's id, or at least four characters of it.")]
Note = Annotated[str | None, typer.Option(help="A comment for the record.")]


@app.callback()
@at_desk
def alerts(operator: Operator, context: typer.Context) -> None:
    """List the open alerts, most urgent first, or act on one."""
    if hands_over(context):
        return
    found = fetch(operator.folder, "alerts")
    if operator.json:
        print_json(found)
        return
    if found["alerts"]:
        _print_alerts(found["alerts"])
    else:
        say("No open alerts.")
    if found["unseen"]:
        say()
        say("These cleared before anyone answered. Acknowledge each to take it off the list.")
        _print_alerts(found["unseen"])


def _print_alerts(events: list[Row]) -> None:
    from gateway.events import SHORT_ID

    rows = [
        (
            event["id"][:SHORT_ID],
            event["severity"].upper(),
            event["state"],
            ago(event["time"]),
            event["person"],
            event["message"],
        )
        for event in events
    ]
    styles = [STYLES[e["severity"]] if e["state"] in ("raised", "escalated") else None for e in events]
    print_table([("ID", "SEVERITY", "STATE", "CHANGED", "PERSON", "WHAT"), *rows], styles)


@app.command()
@at_desk
def show(desk: Desk, alert: Id) -> None:
    """Show an alert's history or rescue sheet. It reads the record, and needs no running gateway."""
    from gateway.cli.alert_sheet import print_sheet
    from gateway.store.alert_history import alert_history

    history = alert_history(desk.folder, alert)
    if desk.json:
        print_json(history)
    else:
        print_sheet(history)


@app.command()
@at_desk
def ack(operator: Operator, alert: Id, note: Note = None) -> None:
    """Say that you are dealing with it, which stops it from escalating."""
    operator.carry_out({"do": "acknowledge", "alert": alert, "note": note}, f"Acknowledged {alert}.")


@app.command()
@at_desk
def shelve(
    operator: Operator,
    alert: Id,
    minutes: Annotated[float, typer.Option(help="When it sounds again; at most 480.")] = 30,
    note: Note = None,
) -> None:
    """Silence an alert for a while. An emergency cannot be shelved."""
    command = {"do": "shelve", "alert": alert, "minutes": minutes, "note": note}
    operator.carry_out(command, f"Shelved {alert} for {minutes:g} min.")


@app.command()
@at_desk
def unshelve(operator: Operator, alert: Id) -> None:
    """Let a shelved alert sound again."""
    operator.carry_out({"do": "unshelve", "alert": alert}, f"Unshelved {alert}.")


@app.command()
@at_desk
def comment(operator: Operator, alert: Id, text: Annotated[str, typer.Argument(metavar="TEXT")]) -> None:
    """Add a note to an alert's history."""
    operator.carry_out({"do": "comment", "alert": alert, "note": text}, f"Noted on {alert}.")


@app.command()
@at_desk
def close(operator: Operator, alert: Id, outcome: Outcome, force: Force = False) -> None:
    """End an emergency, and record its outcome."""
    if evacuations := under_way(fetch(operator.folder, "muster"), alert):
        give_all_clear(operator, alert, evacuations[0]["of"], outcome, force)
    else:
        operator.carry_out({"do": "close", "alert": alert, "outcome": outcome}, f"Closed {alert}.")
