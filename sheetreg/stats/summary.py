"""A fit laid out as tables and paragraphs, for a terminal or for Jupyter."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import TypeAlias

from .fit import Coefficient, Fit, Prediction
from .multiple import MultipleFit
from .wording import Unit, observation, sentences, spelled_x

Summary: TypeAlias = list[str | list[list[str]]]
"""Paragraphs, and tables whose first row and column are headings."""

NO_UNIT = Unit()


def figure(value: float, digits: int = 6) -> str:
    if value != value:
        return "undefined"
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e15 else f"{value:,.{digits}g}"


def summary_of(
    fit: Fit,
    at: Sequence[float] = (),
    x_unit: Unit = NO_UNIT,
    y_unit: Unit = NO_UNIT,
    name_of: Callable[[int], str] = observation,
) -> Summary:
    summary: Summary = [
        _equation(fit.y_name, fit.intercept, {fit.x_name: fit.slope}),
        _coefficients({"slope": fit.slope_test, "intercept": fit.intercept_test}, fit.confidence),
        _figures({"n": fit.n, "R²": fit.rsq, "r": fit.r, "standard error": fit.steyx, "F": fit.f}),
        _figures({"mean x": fit.mean_x, "mean y": fit.mean_y, "Sxx": fit.sxx, "Sxy": fit.sxy}),
        _figures({"total SS": fit.total_ss, "explained SS": fit.explained_ss, "residual SS": fit.residual_ss}),
    ]
    if at:
        summary.append(_forecasts(fit.x_name, {spelled_x(x, x_unit): fit.predict(x) for x in at}))
    summary += sentences(fit, x_unit, y_unit, name_of).values()
    if fit.dropped:
        summary.append(listed("Pairs dropped", [f"index {position}: {reason}" for position, reason in fit.dropped]))
    return summary


def summary_of_multiple(fit: MultipleFit, at: Sequence[list[float]], y_unit: Unit) -> Summary:
    solution, slopes = fit.solution, dict(zip(fit.x_names, fit.solution.coefficients))
    summary: Summary = [
        _equation(fit.y_name, solution.intercept, slopes),
        _coefficients(fit.terms, fit.confidence),
        _figures(
            {"n": len(fit.y), "R²": solution.rsq, "adjusted R²": fit.adjusted_rsq}
            | {"standard error": solution.steyx, "F": solution.f, "p": fit.p}
        ),
    ]
    if at:
        summary.append(_forecasts(", ".join(fit.x_names), {", ".join(map(figure, x)): fit.predict(x) for x in at}))
    for name, slope in slopes.items():
        summary.append(
            f"{name} is constant or follows from the other variables, so it is left out, as LINEST does."
            if name in fit.collinear
            else f"Where {name} is higher by one unit and the other variables are the same, {fit.y_name} is "
            f"{y_unit.amount(abs(slope))} {'higher' if slope > 0 else 'lower'}, on average."
        )
    return [*summary, "These are associations, and do not show what causes what."]


def listed(title: str, items: Sequence[str], most: int = 10) -> str:
    rest = f"; and {len(items) - most:,} more" if len(items) > most else ""
    return f"{title} ({len(items):,}): {'; '.join(items[:most])}{rest}."


def _equation(y: str, intercept: float, slopes: Mapping[str, float]) -> str:
    terms = (f" {'-' if slope < 0 else '+'} {figure(abs(slope))} × {name}" for name, slope in slopes.items())
    return f"{y} = {figure(intercept)}{''.join(terms)}"


def _coefficients(terms: Mapping[str, Coefficient], confidence: float) -> list[list[str]]:
    rows = [["", "estimate", "std. error", "t", "p", f"{100 * confidence:g}% interval"]]
    for name, (value, error, t, p, interval) in terms.items():
        rows.append(
            [name, figure(value, 7), figure(error), figure(t, 5), figure(p, 3), " to ".join(map(figure, interval))]
        )
    return rows


def _figures(figures: Mapping[str, float]) -> str:
    return "   ".join(f"{name} = {figure(value)}" for name, value in figures.items())


def _forecasts(x_name: str, predictions: Mapping[str, Prediction]) -> list[list[str]]:
    rows = [[x_name, "forecast", "interval for the mean", "prediction interval", ""]]
    for x, (_, value, *intervals, extrapolates) in predictions.items():
        spans = (" to ".join(map(figure, interval)) for interval in intervals)
        rows.append([x, figure(value, 7), *spans, "extrapolation" if extrapolates else "interpolation"])
    return rows


def table_lines(rows: Sequence[Sequence[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows))
    return ["   ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in rows]


def as_text(summary: Summary, width: int = 100) -> str:
    return "\n\n".join(textwrap.fill(p, width) if isinstance(p, str) else "\n".join(table_lines(p)) for p in summary)


def as_html(summary: Summary) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return "\n".join(
        f'<p style="white-space: pre-wrap">{escape(part)}</p>'
        if isinstance(part, str)
        else f"<table>{row(part[0], 'th')}{''.join(row(cells, 'td') for cells in part[1:])}</table>"
        for part in summary
    )
