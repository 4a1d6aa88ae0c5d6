"""A seeded generator of regression workbooks in many layouts, each with one planted mistake or one look-alike."""

import random
import zipfile
from dataclasses import dataclass, field

import numpy as np
import xlsxwriter
from scipy import stats
from xlsxwriter.utility import xl_rowcol_to_cell

from sheetreg.syntax.address import Place, Rect, quoted

WORDS = {
    "en": ("Floor area", "Sales", "Total", "Mean", "Slope", "Intercept", "Forecast"),
    "es": ("Superficie", "Ventas", "Total", "Media", "Pendiente", "Ordenada", "Pronóstico"),
    "de": ("Fläche", "Umsatz", "Summe", "Mittelwert", "Steigung", "Achsenabschnitt", "Prognose"),
    "none": (None,) * 7,
}
X, Y, DX, DY, PRODUCT, SQUARE, FITTED, RESIDUAL = range(1, 9)


@dataclass
class Model:
    """Cells are placed by observation and variable, so that the whole table can be turned on its side."""

    seed: int
    cells: dict = field(default_factory=dict)
    results: dict = field(default_factory=dict)
    names: dict = field(default_factory=dict)
    saved: dict = field(default_factory=dict)

    def __post_init__(self):
        self.random = pick = random.Random(self.seed)
        self.n = pick.choice([6, 7, 8, 10, 12, 15, 24, 36, 60, 120, 400])
        self.across = pick.random() < 0.25
        self.top, self.left = pick.randint(1, 6), pick.randint(0, 3)
        self.home = pick.choice(["Data", "Hoja 1", "Tabelle1"])
        self.sheet = pick.choice([self.home, self.home, "Model 2"])
        self.style = pick.choice(["plain", "fixed", "names"] + ["table"] * (not self.across))
        self.words = WORDS[pick.choice(list(WORDS))]
        self.y_first = pick.random() < 0.2
        self.chart = pick.choice([None, "scatter"])
        self.toolpak = None
        self.style = "plain" if self.style == "table" and not self.words[0] else self.style
        noise = np.random.default_rng(self.seed)
        scale = pick.choice([1, 10, 1000])
        self.x = np.round(noise.uniform(2 * scale, 9 * scale, self.n), 2)
        slope = pick.choice([0.0373, 0.61, 4.27, -2.83, 21.7])
        spread = abs(slope) * self.x.std()
        self.y = np.round(
            slope * self.x
            + abs(slope) * scale * pick.uniform(10, 14) * (1 if slope < 0 else 0.2)
            + noise.normal(0, spread * pick.uniform(0.1, 0.4), self.n),
            3,
        )
        self.at = float(np.round(np.median(self.x) * 1.02, 1))
        self.put(-1, X, self.words[0])
        self.put(-1, Y, self.words[1])
        for i in range(self.n):
            self.put(i, 0, f"S{i + 1}" if self.words[0] else None)
            self.put(i, X, float(self.x[i]))
            self.put(i, Y, float(self.y[i]))

    def position(self, i, variable):
        variable = X + Y - variable if self.y_first and variable in (X, Y) else variable
        return (self.top + variable, self.left + 1 + i) if self.across else (self.top + i, self.left + variable)

    def put(self, i, variable, content):
        self.cells[(self.home, *self.position(i, variable))] = content

    def place(self, first, variable, last=None):
        (a, b), (c, d) = (self.position(first, variable), self.position(first if last is None else last, variable))
        return Place(self.home, Rect(a + 1, b + 1, c + 1, d + 1))

    def cell(self, i, variable, fixed=False, sheet=None):
        return self.spell(self.place(i, variable), fixed, sheet or self.home)

    def spell(self, place, fixed, sheet):
        return (f"{quoted(place.sheet)}!" if place.sheet != sheet else "") + place.rect.spelled("$" * fixed)

    def range(self, variable, first=0, last=None, sheet=None, fixed=None):
        last = self.n - 1 if last is None else last
        place = self.place(first, variable, last)
        if self.style == "table" and variable in (X, Y) and (first, last) == (0, self.n - 1) and fixed is None:
            return f"Shops[{self.words[variable - 1]}]"
        if self.style == "names" and fixed is None:
            name = f"series_{variable}_{first + 1}_{last}"
            self.names[name] = "=" + self.spell(place, True, "")
            return name
        return self.spell(place, self.style != "plain" if fixed is None else fixed, sheet or self.sheet)

    def pair(self, first=0, last=None):
        return f"{self.range(Y, first, last)},{self.range(X, first, last)}"

    def result(self, key, content, label=None):
        """A cell in the column of results. Returns its place."""
        row = self.results.setdefault(key, len(self.results)) + (14 + self.top if self.across else 1)
        self.cells[self.sheet, row, 17] = content
        if self.words[0] and label:
            self.cells[self.sheet, row, 16] = label
        return Place.cell(self.sheet, row + 1, 18)

    def ref(self, key, sheet=None, fixed=True):
        row = self.results[key] + (14 + self.top if self.across else 1)
        return self.spell(Place.cell(self.sheet, row + 1, 18), fixed, sheet or self.sheet)

    def built_in(self, pair=None):
        """The line, by one of several sets of functions. Returns their places."""
        pair, kind = pair or self.pair(), self.random.choice(["slope", "slope", "linest"])
        self.result("at", self.at)
        formulas = {
            "slope": f"=SLOPE({pair})" if kind == "slope" else f"=INDEX(LINEST({pair}),1)",
            "intercept": f"=INTERCEPT({pair})" if kind == "slope" else f"=INDEX(LINEST({pair}),2)",
            "rsq": f"=RSQ({pair})",
            "steyx": f"=STEYX({pair})",
            "forecast": f"=FORECAST({self.ref('at')},{pair})"
            if kind == "slope"
            else f"=TREND({pair},{self.ref('at')})",
        }
        labels = {"slope": self.words[4], "intercept": self.words[5], "forecast": self.words[6]}
        return {key: self.result(key, formula, labels.get(key)) for key, formula in formulas.items()}

    def footer(self):
        for variable in (X, Y):
            own = self.range(variable, sheet=self.home, fixed=False)
            self.put(self.n, variable, f"=SUM({own})")
            self.put(self.n + 1, variable, f"=AVERAGE({own})")
        self.put(self.n, 0, self.words[2])
        self.put(self.n + 1, 0, self.words[3])

    def fill(self, variable, formula):
        for i in range(self.n):
            self.put(i, variable, formula(lambda v, i=i: self.cell(i, v), i))

    def by_hand(self):
        self.footer()
        mean = {v: self.cell(self.n + 1, v, True) for v in (X, Y)}
        self.fill(DX, lambda c, i: f"={c(X)}-{mean[X]}")
        self.fill(DY, lambda c, i: f"={c(Y)}-{mean[Y]}")
        self.fill(PRODUCT, lambda c, i: f"={c(DX)}*{c(DY)}")
        self.fill(SQUARE, lambda c, i: f"={c(DX)}^2")
        for variable in (PRODUCT, SQUARE):
            self.put(self.n, variable, f"=SUM({self.range(variable, sheet=self.home, fixed=False)})")
        total = lambda v, i=self.n: self.cell(i, v, sheet=self.sheet)  # noqa: E731
        self.result("b1", f"={total(PRODUCT)}/{total(SQUARE)}")
        self.result("b0", f"={total(Y, self.n + 1)}-{self.ref('b1')}*{total(X, self.n + 1)}")
        self.fill(FITTED, lambda c, i: f"={self.ref('b0', self.home)}+{self.ref('b1', self.home)}*{c(X)}")
        self.fill(RESIDUAL, lambda c, i: f"={c(Y)}-{c(FITTED)}")
        self.result("n", f"=COUNT({self.range(X)})")
        self.result("r2", f"=1-SUMSQ({self.range(RESIDUAL)})/DEVSQ({self.range(Y)})")
        self.result("s", f"=SQRT(SUMSQ({self.range(RESIDUAL)})/({self.ref('n')}-2))")
        self.result("se", f"={self.ref('s')}/SQRT({total(SQUARE)})")
        self.result("margin", f"=TINV(0.05,{self.ref('n')}-2)*{self.ref('se')}")

    def paste_toolpak(self, y, x):
        line, n = stats.linregress(x, y), len(x)
        total = float(np.var(y) * n)
        steyx = (total * (1 - line.rvalue**2) / (n - 2)) ** 0.5
        figures = {
            0: abs(line.rvalue),
            1: line.rvalue**2,
            2: 1 - (1 - line.rvalue**2) * (n - 1) / (n - 2),
            3: steyx,
            4: n,
            8: 1,
            9: n - 2,
            10: n - 1,
        }
        for row, value in (figures | {13: line.intercept, 14: line.slope}).items():
            self.cells["Output", 3 + row, 1] = float(value)
        self.cells["Output", 13, 2], self.cells["Output", 17, 2] = total, float(line.stderr)
        self.cells["Output", 17, 0] = self.words[0] or "X Variable 1"
        return Place("Output", Rect(17, 2, 18, 2))

    def write(self, path):
        """With the values that sheetreg calculates as its saved ones, but for those in `saved`."""
        import sheetreg

        self._write(path, {})
        book = sheetreg.load_workbook(path)
        formulas = [key for key, content in self.cells.items() if str(content).startswith("=")]
        values = {(s, r, c): book[str(Place.cell(s, r + 1, c + 1))].value for s, r, c in formulas}
        self._write(
            path, {key: value if isinstance(value, float) else str(value) for key, value in values.items()} | self.saved
        )
        assert zipfile.is_zipfile(path)

    def _write(self, path, values):
        with xlsxwriter.Workbook(path) as book:
            sheets = {
                name: book.add_worksheet(name)
                for name in dict.fromkeys([self.home, self.sheet, *(key[0] for key in self.cells)])
            }
            for name, target in self.names.items():
                book.define_name(name, target)
            if self.style == "table":
                headers = [self.words[1], self.words[0]] if self.y_first else self.words[:2]
                sheets[self.home].add_table(
                    self.top - 1,
                    self.left + 1,
                    self.top + self.n - 1,
                    self.left + 2,
                    {"name": "Shops", "columns": [{"header": h} for h in headers]},
                )
            for (sheet, row, column), content in self.cells.items():
                if str(content).startswith("="):
                    sheets[sheet].write_formula(row, column, content, None, values.get((sheet, row, column), 0))
                elif content is not None:
                    sheets[sheet].write(row, column, content)
            if self.chart:
                chart = book.add_chart({"type": self.chart})
                x, y = ("=" + self.spell(self.place(0, v, self.n - 1), True, "") for v in (X, Y))
                chart.add_series({"categories": x, "values": y, "trendline": {"type": "linear"}})
                sheets[self.home].insert_chart(xl_rowcol_to_cell(40, 22), chart)


def _one_formula(model, change):
    """Plant a mistake in one of the built-in formulas, and leave its siblings right."""
    places = model.built_in()
    key = model.random.choice(["slope", "intercept"])
    cell = model.sheet, places[key].rect.top - 1, places[key].rect.left - 1
    model.cells[cell] = model.cells[cell].replace(model.pair(), change)
    return [places[key]]


def swapped_ranges(model):
    swapped = f"{model.range(X)},{model.range(Y)}"
    way = model.random.randrange(4)
    if way == 0:
        model.chart = "scatter"
        return list(model.built_in(swapped).values())
    if way == 1:
        model.built_in()
        return [model.result("forecast", f"=FORECAST({model.pair()},{model.ref('at')})")]
    return _one_formula(model, swapped)


def misaligned_ranges(model):
    n = model.n
    y, x = model.random.choice(
        [
            ((0, n - 2), (1, n - 1)),
            ((1, n), (0, n - 1)),
            ((0, n - 1), (0, n - 2)),
            ((0, n - 1), (1, n)),
            ((1, n - 1), (0, n - 2)),
        ]
    )
    return _one_formula(model, f"{model.range(Y, *y)},{model.range(X, *x)}")


def short_range(model):
    short = model.pair(0, model.n - 1 - model.random.randint(1, max(1, model.n // 4)))
    if model.random.random() < 0.5:
        model.footer()
    return _one_formula(model, short) if model.random.random() < 0.5 else list(model.built_in(short).values())


def total_in_range(model):
    model.footer()
    if model.random.random() < 0.3:
        model.put(model.n, X, float(model.x.sum()))
        model.put(model.n, Y, float(model.y.sum()))
    return list(model.built_in(model.pair(0, model.n + model.random.randrange(2))).values())


def text_number(model):
    model.built_in()
    i, variable = model.random.randrange(model.n), model.random.choice([X, Y])
    text = str((model.x, model.y)[variable - 1][i])
    model.put(i, variable, model.random.choice([text, f" {text}", text.replace(".", ",")]))
    return [model.place(i, variable)]


def overwritten_formula(model):
    model.by_hand()
    i, variable = model.random.randrange(model.n), model.random.choice([DX, DY, PRODUCT, SQUARE])
    model.put(i, variable, model.random.choice([12.5, f"={model.cell(i, X)}*0.5"]))
    return [model.place(i, variable)]


def drifting_reference(model):
    model.by_hand()
    way = model.random.randrange(3)
    if way == 0:
        model.fill(DX, lambda c, i: f"={c(X)}-{model.cell(model.n + 1 + i, X)}")
        return [model.place(0, DX, model.n - 1)]
    ranges = lambda i: ",".join(model.range(v, i, i + model.n - 1, model.home, False) for v in (Y, X))  # noqa: E731
    if way == 1:
        model.fill(FITTED, lambda c, i: f"=FORECAST({c(X)},{ranges(i)})")
    else:
        model.fill(DY, lambda c, i: f"={c(Y)}-AVERAGE({model.range(Y, i, i + model.n - 1, model.home, False)})")
    return [model.place(0, FITTED if way == 1 else DY, model.n - 1)]


def typed_coefficient(model):
    model.built_in()
    line, drift = stats.linregress(model.x, model.y), model.random.choice([1, 1, 1.07])
    slope, intercept = (f"{value:.{model.random.randint(3, 5)}g}" for value in (line.slope * drift, line.intercept))
    at = model.ref("at")
    return [
        model.result(
            "typed",
            model.random.choice(
                [f"={intercept}+{slope}*{at}", f"={at}*{slope}+{intercept}", f"={model.ref('intercept')}+{slope}*{at}"]
            ),
        )
    ]


def by_hand_mismatch(model):
    model.by_hand()
    if model.random.random() < 0.5:
        model.built_in()
    cell = lambda i, v: model.cell(i, v, sheet=model.sheet)  # noqa: E731
    way, slope = (model.random.randrange(5), model.result("b1", f"={cell(model.n, PRODUCT)}/{cell(model.n, SQUARE)}"))
    if way == 0:
        model.put(model.n, PRODUCT, f"=SUM({model.range(PRODUCT, 0, model.n - 2, model.home, False)})")
        return [slope, model.place(model.n, PRODUCT)]
    if way == 1:
        return [model.result("b0", f"={cell(model.n + 1, Y)}+{model.ref('b1')}*{cell(model.n + 1, X)}")]
    if way == 2:
        return [model.result("b1", f"={cell(model.n, PRODUCT)}/DEVSQ({model.range(Y)})")]
    if way == 3:
        return [model.result("b1", f"=_xlfn.COVARIANCE.S({model.pair()})/VARP({model.range(X)})")]
    return [model.result("r2", f"=1-SUMSQ({model.range(RESIDUAL)})/SUMSQ({model.range(Y)})")]


def extrapolation(model):
    model.at = float(np.round(model.x.max() + np.ptp(model.x) * model.random.uniform(2, 6)))
    return [model.built_in()["forecast"]]


def wrong_df(model):
    model.by_hand()
    n = model.ref("n")
    if model.random.random() < 0.3:
        return [model.result("margin", f"=TINV(0.05,{n}-1)*{model.ref('se')}")]
    return [model.result("s", f"=SQRT(SUMSQ({model.range(RESIDUAL)})/{model.random.choice([n, f'({n}-1)'])})")]


def z_for_t(model):
    if model.n > 36:
        return None
    if model.random.random() < 0.5:
        model.built_in()
        return [model.result("upper", f"={model.ref('forecast')}+1.96*{model.ref('steyx')}")]
    model.by_hand()
    return [model.result("margin", f"={model.ref('se')}*{model.random.choice(['1.96', 'NORMSINV(0.975)'])}")]


def stale_value(model):
    place = model.built_in()["slope"]
    model.saved[place.sheet, place.rect.top - 1, place.rect.left - 1] = stats.linregress(model.x, model.y).slope * 1.02
    return [place]


def stale_toolpak(model):
    model.built_in()
    old = model.y.copy()
    old[1] += model.y.std()
    return [model.paste_toolpak(*model.random.choice([(old, model.x), (model.y[:-1], model.x[:-1])]))]


def line_chart_trend(model):
    model.built_in()
    model.chart = "line"
    return [model.place(0, Y, model.n - 1)]


def error_result(model):
    places = model.built_in()
    model.put(2, Y, model.random.choice(["=1/0", "=NA()"]))
    return list(places.values())


MISTAKES = {
    plant.__name__.replace("_", "-"): plant
    for plant in (
        *(swapped_ranges, misaligned_ranges, short_range, total_in_range, text_number, overwritten_formula),
        *(drifting_reference, typed_coefficient, by_hand_mismatch, extrapolation, wrong_df, z_for_t, stale_value),
        *(stale_toolpak, line_chart_trend, error_result),
    )
}


def clean(model):
    model.built_in()
    model.by_hand()
    model.paste_toolpak(model.y, model.x)


def windows(model):
    model.built_in()
    size, grows = max(3, model.n // 4), model.random.random() < 0.5
    for i in range(size - 1, model.n):
        starts = {v: model.cell(0, v, True) if grows else model.cell(i - size + 1, v) for v in (X, Y)}
        model.put(i, DX, "=SLOPE({}:{},{}:{})".format(*(end for v in (Y, X) for end in (starts[v], model.cell(i, v)))))


def lag(model):
    if model.random.random() < 0.5:
        model.built_in()
    steps = model.random.choice([1, 1, 2])
    for function in model.random.choice([["SLOPE"], ["SLOPE", "INTERCEPT"], ["SLOPE", "RSQ"]]):
        model.result(
            f"lag {function}", f"={function}({model.range(Y, steps)},{model.range(X, 0, model.n - 1 - steps)})"
        )


def inverse_calibration(model):
    model.built_in()
    model.result("reading", float(np.round(np.median(model.y), 1)))
    swapped, reading = f"{model.range(X)},{model.range(Y)}", model.ref("reading")
    ways = (
        f"=FORECAST({reading},{swapped})",
        f"=TREND({swapped},{reading})",
        f"=({reading}-{model.ref('intercept')})/{model.ref('slope')}",
    )
    model.result("inverse", model.random.choice([*ways, f"=INTERCEPT({swapped})+SLOPE({swapped})*{reading}"]))


def summaries_left_out(model):
    model.built_in()
    model.footer()
    if model.random.random() < 0.5:
        for variable, values in ((X, model.x), (Y, model.y)):
            typed = model.words[0] is None or model.random.random() < 0.5
            model.put(
                model.n,
                variable,
                float(np.round(values.mean(), 2))
                if typed
                else f"=AVERAGE({model.range(variable, sheet=model.home, fixed=False)})",
            )
            model.put(model.n + 1, variable, None)
        model.put(model.n, 0, model.words[3])


def headers_in_ranges(model):
    for function in ("SLOPE", "INTERCEPT", "RSQ"):
        model.result(function, f"={function}({model.pair(-1, model.n + model.random.choice([-1, 20]))})")


def stacked_groups(model):
    model.chart = None
    size = model.n // 2
    for group in range(2):
        for function in ("SLOPE", "INTERCEPT"):
            model.result((group, function), f"={function}({model.pair(group * size, group * size + size - 1)})")


def periods_ahead(model):
    for i in range(model.n + 3):
        model.put(i, X, float(2001 + i))
    ranges = ",".join(model.range(v, sheet=model.home, fixed=True) for v in (Y, X))
    model.result("slope", f"=SLOPE({model.pair()})")
    for i in range(model.n, model.n + 3):
        model.put(i, Y, f"=FORECAST({model.cell(i, X)},{ranges})")


def other_right_formulas(model):
    y, x = model.range(Y), model.range(X)
    model.result("beta", f"=COVAR({y},{x})/VARP({x})")
    model.result("raw", f"=(COUNT({x})*SUMPRODUCT({x},{y})-SUM({x})*SUM({y}))/(COUNT({x})*SUMSQ({x})-SUM({x})^2)")
    model.result("by r", f"=CORREL({y},{x})*STDEV({y})/STDEV({x})")
    model.result("b0", f"=AVERAGE({y})-{model.ref('beta')}*AVERAGE({x})")
    model.result("origin", f"=SUMPRODUCT({x},{y})/SUMSQ({x})")
    model.result("weighted", f"=SUMPRODUCT({x},{y})/SUM({x})")
    model.result(
        "rmse", f"=SQRT(SUMPRODUCT(({y}-{model.ref('b0')}-{model.ref('beta')}*{x})^2)/COUNT({x}))", "RMSE"
    ) if model.words[0] else None
    model.result("tax", f"=5+0.21*{model.ref('weighted')}")


LOOK_ALIKES = {
    build.__name__: build
    for build in (
        clean,
        windows,
        lag,
        inverse_calibration,
        summaries_left_out,
        headers_in_ranges,
        stacked_groups,
        periods_ahead,
        other_right_formulas,
    )
}


def trial(kind, seed, path):
    """Write one workbook and audit it. Returns whether the mistake was found, and the false alarms."""
    import sheetreg

    model = Model(seed)
    places = (MISTAKES | LOOK_ALIKES)[kind](model)
    if kind in MISTAKES and places is None:
        return None
    model.write(str(path))
    problems = sheetreg.audit_workbook(path).problems
    hits = [f for f in problems if f.rule == kind and any(f.places[0].overlaps(place) for place in places)]
    return bool(hits) or kind in LOOK_ALIKES, [finding for finding in problems if finding not in hits[:1]]
