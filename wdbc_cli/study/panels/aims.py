"""What a protocol must achieve on the training rows, and the search among prices for the cheapest one that does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wdbc_cli.study.evaluation.thresholds import Aim
from wdbc_cli.study.panels.cutoffs import Candidates, Patients, StepScores, candidates_at, candidates_with

ALARM_PRICES = 10  # That are tried at once
BISECTIONS = 8
DEAREST_ALARM = 1000  # In costs of all the steps. At such a price, hardly anyone leaves early
ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Aims:
    """They are set by the reference at its own threshold, on the same inner scores, so that luck falls on both alike."""

    patients: Patients
    reference: StepScores
    aim: Aim
    tolerance: float

    def everyone_to_the_end(self, steps: Sequence[StepScores]) -> Candidates:
        """The last step alone, at its own threshold for the sensitivity aim."""
        *early, last = steps
        threshold = self.aim.threshold(last.scores, self.patients.labels, self.patients.ids)
        lows = np.array([[*[-np.inf] * len(early), threshold]])
        highs = np.array([[*[np.inf] * len(early), threshold]])
        alarm_price = DEAREST_ALARM * max(sum(step.cost for step in steps), ROUNDING)
        prices = alarm_price * np.array([[np.exp(-np.clip(threshold, -8, 8)), 1]])
        return candidates_with(self.patients, steps, prices, lows=lows, highs=highs)

    @cached_property
    def standard(self) -> Candidates:
        return self.everyone_to_the_end([self.reference])

    @cached_property
    def spare_cases(self) -> float:
        """The reference's threshold must miss a whole number of cases, and so mostly overshoots the aim. The protocol
        may use up the fraction of a case that is left."""
        if self.aim.conservative:
            return 0.0
        cases = self.patients.weights @ self.patients.labels
        return float(max(0, (1 - self.aim.sensitivity) * (cases + 1) - 1 - self.standard.missed[0]))

    def is_sensitive(self, candidates: Candidates) -> np.ndarray:
        """By the risks; and by the labels too, to within a case."""
        standard = self.standard
        by_risks = candidates.likely_missed <= standard.likely_missed + self.spare_cases + ROUNDING
        by_labels = candidates.missed <= standard.missed + (0 if self.aim.conservative else 1) + ROUNDING
        return by_risks & by_labels

    def meeting_aim(self, candidates: Candidates) -> np.ndarray:
        """The first candidate is everyone to the end, which meets it by its own threshold."""
        meets = self.is_sensitive(candidates)
        meets[0] = True
        return meets

    def most_alarms(self, candidates: Candidates, tolerance: float) -> float:
        """Within `tolerance` of the reference or, where these steps cannot come so near, of the best that they can."""
        spare = tolerance * (self.patients.weights @ (1 - self.patients.labels)) + ROUNDING
        fewest = candidates.likely_alarms[self.meeting_aim(candidates)].min()
        standard = self.standard.likely_alarms[0]
        return float((standard if fewest <= standard + spare else fewest) + spare)

    def best(self, candidates: Candidates, tolerance: float) -> int:
        eligible = self.meeting_aim(candidates) & (candidates.likely_alarms <= self.most_alarms(candidates, tolerance))
        keys = [candidates.likely_alarms, candidates.likely_missed, candidates.cost.round(6), ~eligible]
        return int(np.lexsort(keys)[0])

    def candidates(self, steps: Sequence[StepScores]) -> Candidates:
        """Over the whole range of prices for a false alarm, and then again just below the best."""
        dearest = self.standard.prices[0, 1]
        cheapest = min((step.cost for step in steps if step.cost > 0), default=dearest)
        alarm_prices = np.geomspace(cheapest, dearest, ALARM_PRICES)
        coarse = Candidates.joined([self.everyone_to_the_end(steps), *self.just_sensitive(steps, alarm_prices)])
        best = coarse.prices[self.best(coarse, self.tolerance), 1]
        spacing = alarm_prices[1] / alarm_prices[0]
        alarm_prices = np.geomspace(best / spacing, best, ALARM_PRICES, endpoint=False)
        return Candidates.joined([coarse, *self.just_sensitive(steps, alarm_prices)])

    def just_sensitive(self, steps: Sequence[StepScores], alarm_prices: np.ndarray) -> Iterator[Candidates]:
        """For each price of a false alarm, bisect for the least price of a missed case that meets the aim."""
        miss_price, alarm_price = self.standard.prices[0]
        ratios = np.full(len(alarm_prices), miss_price / alarm_price)
        factor = 4.0
        for _ in range(BISECTIONS):
            found = candidates_at(self.patients, steps, np.column_stack([alarm_prices * ratios, alarm_prices]))
            yield found
            ratios *= np.where(self.is_sensitive(found), 1 / factor, factor)
            factor **= 0.5
