"""The commands of the auditor."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from .. import limits
from ..errors import InputError
from .output import complain, dialect_option, force_option, format_option, progress, say, say_json, tell


@click.command(short_help="Find the regressions in workbooks, and the mistakes in them.")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--select", multiple=True, metavar="RULE", help="Report only these rules. May be repeated.")
@click.option("--ignore", multiple=True, metavar="RULE", help="Leave these rules out. May be repeated.")
@click.option(
    "--jobs",
    type=click.IntRange(0),
    default=1,
    metavar="N",
    help="Files to audit at once; 0 for one on each core.  [default: 1]",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=limits.AUDIT_SECONDS,
    metavar="SECONDS",
    help=f"For one file.  [default: {limits.AUDIT_SECONDS}]",
)
@click.option("--html", metavar="FILE", help="Also write the report as one web page.")
@click.option("--annotate", metavar="OUT.xlsx", help="Write a copy of the workbook with the findings as comments.")
@click.option("--all", "everything", is_flag=True, help="List every note and every regression.")
@dialect_option
@force_option
@format_option
def audit(
    paths: tuple[str, ...],
    jobs: int,
    html: str | None,
    annotate: str | None,
    everything: bool,
    force: bool,
    style: str,
    **given: Any,
) -> None:
    """Find the regressions in workbooks or folders, and the mistakes in them, each with its fix and effect.

    Rules and accepted findings can also be set under [tool.sheetreg] in pyproject.toml.

    \b
    Example: sheetreg audit models/ --jobs 4 --html audit.html
    """
    from ..audit.batch import audit_workbooks, leave_interrupts_to_the_parent
    from ..audit.settings import Settings
    from ..files.output import check_target, write_files
    from ..files.workbooks import workbooks_in
    from ..report.audits import annotated_copy, audit_lines

    files, settings = workbooks_in(list(paths)), Settings.near(Path(), Path(paths[0]))
    for output in filter(None, (html, annotate)):
        check_target(output, force, files)
    if annotate and (len(files) > 1 or Path(annotate).suffix.lower() != Path(files[0]).suffix.lower()):
        raise InputError(
            f"--annotate takes one workbook, and the copy's name ends as the original's does ({Path(files[0]).suffix})"
        )

    pool: Any = nullcontext()
    if (workers := min(jobs or os.cpu_count() or 1, len(files))) > 1:
        from concurrent.futures import ProcessPoolExecutor

        pool = ProcessPoolExecutor(workers, initializer=leave_interrupts_to_the_parent)
    rules = {
        "select": given["select"] or settings.select,
        "ignore": [*given["ignore"], *(() if given["select"] else settings.ignore)],
    }
    with pool as executor, progress(f"Auditing {len(files):,} workbooks") as advance:
        reports = audit_workbooks(
            files, executor, **rules, dialect=given["dialect"], seconds=given["timeout"], progress=advance
        )
    for report in map(settings.apply, reports):
        if report.error:
            complain(report.error)
        elif style == "text":
            say(audit_lines(report, everything))
    if style == "json":
        say_json({"workbooks": [report.to_json() for report in reports]})

    outputs = {Path(annotate): annotated_copy(reports[0])} if annotate and not reports[0].error else {}
    if html:
        from ..report.page import audit_page

        outputs[Path(html)] = audit_page(reports)
    write_files(outputs, force)
    for path in outputs:
        tell(f"Wrote {path}.")
    raise SystemExit(max(2 if report.error else 1 if report.problems else 0 for report in reports))


@click.command(short_help="List the audit's rules, or explain one.")
@click.argument("rule", required=False)
@click.option(
    "--format", "style", type=click.Choice(["text", "json", "markdown"]), default="text", help="How to list them."
)
def rules(rule: str | None, style: str) -> None:
    """List the audit's rules, or explain one."""
    from ..audit.rules import all_rules, rule_named
    from ..report.audits import rule_lines, rule_list, rules_markdown

    chosen = [rule_named(rule)] if rule else list(all_rules().values())
    if style == "json":
        say_json(
            {
                "rules": [
                    {key: getattr(each, key) for key in ("name", "severity", "summary", "documentation")}
                    for each in chosen
                ]
            }
        )
    else:
        say(rules_markdown() if style == "markdown" else rule_lines(chosen[0]) if rule else rule_list())
