"""`report` and `log`."""

from contextlib import closing
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from gateway.cli.options import Since, seconds_of
from gateway.cli.site_options import SiteOptions, with_site_options
from gateway.cli.sites import warn_of_another_site
from gateway.cli.terminal import print_json, print_table, say, tracking
from gateway.model.errors import InputError
from gateway.model.wording import Language

if TYPE_CHECKING:
    from gateway.reports.document import Document
    from gateway.reports.period import Period

Until = Annotated[str | None, typer.Option(metavar="TIME", help="Before this time. Default: now.")]
ReportLanguage = Annotated[Language, typer.Option(help="English or Chinese.")]


class ReportFormat(StrEnum):
    HTML = "html"
    XLSX = "xlsx"


@with_site_options
def report(
    options: SiteOptions,
    weekly: Annotated[bool, typer.Option("--weekly", help="The settlement points, over a week.")] = False,
    month: Annotated[
        str | None, typer.Option(metavar="YYYY-MM", help="The month's report for the client; or `last`.")
    ] = None,
    since: Since = None,
    until: Until = None,
    hours: Annotated[float | None, typer.Option(help="The period's length. Default: a shift.")] = None,
    shift: Annotated[
        str | None, typer.Option(metavar="NAME", help="A named shift, in place of times.")
    ] = None,
    day: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="On which it started. Default: the latest."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: shift-DATE-TIME.html.")
    ] = None,
    format: Annotated[
        ReportFormat | None, typer.Option(help="Default: by the file's name, else html.")
    ] = None,
    language: ReportLanguage = "en",
) -> None:
    """Write the shift, weekly or month's report, also while the gateway runs. --json alone writes no file."""
    from gateway.reports import month_layout, shift_layout, weekly_layout
    from gateway.reports.formats import as_summary
    from gateway.reports.month import MonthReport, month_report
    from gateway.reports.period import Period
    from gateway.reports.shift import shift_report
    from gateway.reports.weekly import WEEK, WeeklyReport, weekly_report
    from gateway.service.site_file import load_settings
    from gateway.store.reader import Reader

    format = format or (_format_of(output) if output else None)
    settings = load_settings(options.config)
    warn_of_another_site(settings.site, options.folder)
    if shift or day:
        has_times = bool(since or until or weekly or month) or hours is not None
        period = Period.of_shift(settings.shifts, shift, day.date() if day else None, has_times)
    elif month is None:
        period = _period(since, until, hours, 24 * WEEK if weekly else settings.shift.hours)
    elif weekly or since or until or hours is not None:
        raise InputError("--month goes with none of --weekly, --since, --until and --hours")
    else:
        period = Period.of_month(None if month == "last" else month)
    gather = month_report if month else weekly_report if weekly else shift_report
    with closing(Reader(options.folder)) as reader:
        facts = gather(reader, settings, period, tracking("Reading"))
    if options.json:
        print_json(facts)
    if format or not options.json:
        if isinstance(facts, WeeklyReport):
            document = weekly_layout.lay_out(facts)
        elif isinstance(facts, MonthReport):
            document = month_layout.lay_out(facts, settings)
        else:
            document = shift_layout.lay_out(facts, settings)
        path = _write(document, output, format, language)
        if not options.json:
            for line in as_summary(document, language):
                say(line)
            say(f"Written to {path}")


@with_site_options
def log(
    options: SiteOptions,
    which: Literal["air-tests", "blasts", "drills"],
    since: Since = None,
    until: Until = None,
    hours: Annotated[
        float | None,
        typer.Option(help="The period's length. Default: a day; for blasts, a week; for drills, 30 days."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write it as .html or .xlsx.")
    ] = None,
    language: ReportLanguage = "en",
) -> None:
    """Show the log of air tests, blasts or drills, or write it to a file, also while the gateway runs."""
    from gateway.reports import air_log, blast_log, drills
    from gateway.reports.formats import as_summary, as_table
    from gateway.service.site_file import load_settings
    from gateway.store.reader import Reader

    kind: Any = {"air-tests": air_log, "blasts": blast_log, "drills": drills}[which]
    format, period = _format_of(output) if output else None, _period(since, until, hours, kind.HOURS)
    settings = load_settings(options.config)
    warn_of_another_site(settings.site, options.folder)
    with closing(Reader(options.folder)) as reader:
        facts = kind.gather(reader, settings, period)
    document = kind.lay_out(facts, settings)
    if output:
        _write(document, output, format, language)
    if options.json:
        print_json(facts)
        return
    for line in as_summary(document, language):
        say(line)
    if output:
        say(f"Written to {output}")
    else:
        print_table(as_table(document.sections[0], language))


def _period(since: str | None, until: str | None, hours: float | None, usual: float) -> "Period":
    from gateway.reports.period import Period

    if since and until and hours is not None:
        raise InputError("give any two of --since, --until and --hours, not all three")
    return Period.of(
        seconds_of("--since", since), seconds_of("--until", until), usual if hours is None else hours
    )


def _write(
    document: "Document", output: Path | None, format: ReportFormat | None, language: Language
) -> Path:
    from gateway.reports.formats import as_html, as_workbook

    path = output or Path(f"{document.file_stem}.{format or ReportFormat.HTML}")
    try:
        path.write_bytes((as_workbook if format is ReportFormat.XLSX else as_html)(document, language))
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None
    return path


def _format_of(path: Path) -> ReportFormat:
    try:
        return ReportFormat(path.suffix.lower().removeprefix("."))
    except ValueError:
        raise InputError(f"{path}: name it .html or .xlsx, or give --format") from None
