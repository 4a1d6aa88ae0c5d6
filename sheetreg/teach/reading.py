"""The sheet "Reading the result": the sentences of stats.wording, as formulas that follow the data."""

from string import Formatter

from ..stats.wording import DAYS, SENTENCES, Unit, When, Wording
from .draft import Draft, Live, text_literal
from .helpers import Helpers
from .inference import CRITICAL_T, confidence_input
from .lesson import Lesson
from .styles import HEADING, NOTE, PARAGRAPH, TITLE


def add_reading(draft: Draft, lesson: Lesson, helpers: Helpers) -> None:
    page = draft.page("Reading the result", [13, 8, 10, 80])
    page.line("What the line says", style=TITLE)
    page.line("These sentences are formulas: they change with the data.", style=NOTE, gap=1)
    confidence_input(page, lesson)
    facts = _facts(lesson, helpers)
    for title, wording in SENTENCES.items():
        page.put(0, title, HEADING)
        page.paragraph(
            1,
            Live(f'IFERROR({_formula(wording, facts)},"This is not defined for the data.")'),
            PARAGRAPH,
            span=3,
            lines=3,
        )


def _formula(wording: Wording, facts: dict[str, str]) -> str:
    if isinstance(wording, When):
        return f"IF({facts[wording.fact]},{_formula(wording.yes, facts)},{_formula(wording.no, facts)})"
    if isinstance(wording, list):
        return "&".join(_formula(part, facts) for part in wording)
    pieces = [
        p
        for text, fact, _, _ in Formatter().parse(wording)
        for p in (text and text_literal(text), fact and facts[fact])
        if p
    ]
    return "&".join(pieces) or '""'


def spelled_x_formula(value: str, lesson: Lesson) -> str:
    # Not TEXT, whose date codes depend on the reader's language.
    parts = f'YEAR({value})&"-"&RIGHT("0"&MONTH({value}),2)&"-"&RIGHT("0"&DAY({value}),2)'
    return parts if lesson.x_unit is DAYS else value


def _amount(helpers: Helpers, label: str, value: str, unit: Unit) -> str:
    """`Unit.amount` in three cells: the scaled value, its decimals, and the text."""
    size, decimals = "ABS(\x000)", "\x001"
    shown = f"IF({decimals}=1,2,{decimals})" if unit.sign else decimals
    digits = f'IF(OR({size}>=1E+15,{decimals}>14),TEXT({size},"0.00E+00"),FIXED(ROUND({size},{decimals}),{shown}))'
    text = f'IF(\x000<0,"-","")&{text_literal(unit.sign)}&{digits}&{text_literal(unit.suffix)}'
    return helpers.named(
        None, label, f"({value})*{unit.scale:.0f}", f"IF({size}=0,0,MAX(0,2-INT(LOG10({size}))))", text
    )


def _facts(lesson: Lesson, helpers: Helpers) -> dict[str, str]:
    helpers.page.row += 1
    error = helpers.named(None, "Standard error of the slope", "steyx_by_hand/SQRT(s_xx)")
    margin = helpers.named(None, "Its margin", f"{CRITICAL_T.format(df='n_pairs-2')}*{error}")
    p = helpers.named(None, "Its p", f"IF({error}=0,0,TDIST(ABS(slope_by_hand/{error}),n_pairs-2,2))")
    amounts = {
        "slope_size": "ABS(slope_by_hand)",
        "intercept": "intercept_by_hand",
        "steyx": "steyx_by_hand",
        "low": f"slope_by_hand-{margin}",
        "high": f"slope_by_hand+{margin}",
        "above_by": "MAX(residuals)",
        "below_by": "-MIN(residuals)",
    }
    label = "INDEX(labels,\x000)"
    named = f'IF({label}="",label_header&" "&\x000,IF(ISNUMBER({label}),label_header&" "&{label},{label}))'
    return {
        **{fact: _amount(helpers, fact.replace("_", " "), value, lesson.y_unit) for fact, value in amounts.items()},
        "above": helpers.named(None, "Furthest above", "MATCH(MAX(residuals),residuals,0)", named),
        "below": helpers.named(None, "Furthest below", "MATCH(MIN(residuals),residuals,0)", named),
        "x": "x_name",
        "y": "y_name",
        "one_x": text_literal(lesson.x_unit.one),
        "flat": "slope_by_hand=0",
        "rises": "slope_by_hand>0",
        "zero_within": "AND(lowest_x<=0,highest_x>=0)",
        "lowest": spelled_x_formula("lowest_x", lesson),
        "highest": spelled_x_formula("highest_x", lesson),
        "varies": "s_yy>0",
        "explained": 'FIXED(100*rsq_by_hand,1)&"%"',
        "testable": "residual_ss>1E-14*s_yy",
        "tiny_p": f"{p}<0.0001",
        "p": f"FIXED({p},4)",
        "level": '(100*confidence_level)&"%"',
        "significant": f"{p}<1-confidence_level",
    }
