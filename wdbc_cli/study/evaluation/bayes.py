"""Predictive values at another prevalence than the table's."""

from math import nan


def predictive_values(sensitivity: float, specificity: float, prevalence: float) -> tuple[float, float]:
    """PPV and NPV by Bayes' rule; NaN for a call that is never made."""
    found, missed = prevalence * sensitivity, prevalence * (1 - sensitivity)
    cleared, alarms = (1 - prevalence) * specificity, (1 - prevalence) * (1 - specificity)
    return found / ((found + alarms) or nan), cleared / ((cleared + missed) or nan)
