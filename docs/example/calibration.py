"""calibration.xlsx, ported to Python with numpy alone."""

import numpy as np


class Curve:
    def __init__(self, concentrations, absorbances):
        self.slope, self.intercept = np.polyfit(concentrations, absorbances, 1)
        residuals = np.asarray(absorbances) - np.polyval([self.slope, self.intercept], concentrations)
        self.detection_limit = 3.3 * residuals.std(ddof=2) / self.slope

    def result(self, absorbance, dilution):
        found = (absorbance - self.intercept) / self.slope
        return "not detected" if found < self.detection_limit else found * dilution
