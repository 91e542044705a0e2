"""What a protocol must achieve on the training rows, and the search among prices for the cheapest one that does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wdbc_cli.study.evaluation.thresholds import Aim
from wdbc_cli.study.panels.cutoffs import (
    Candidates,
    Patients,
    StepScores,
    candidates_at,
    candidates_with,
    exits,
    totals_up_to,
)

ALARM_PRICES = 10  # That are tried at once
BISECTIONS = 8
DEAREST_ALARM = 1000  # In costs of all the steps. At such a price, hardly anyone leaves early
ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Aims:
    """Set by the reference at its own threshold, on the same inner scores, so that luck falls on both alike."""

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
    def most_missed(self) -> tuple[float, float]:
        """By the risks, and by the labels. The reference's threshold must miss a whole number of cases, and so mostly
        overshoots the aim; unless the rule is conservative, the protocol may use up what is left of a case."""
        by_risks = self.standard.likely_missed[0] + ROUNDING
        by_labels = self.standard.missed[0] + ROUNDING
        if self.aim.conservative:
            return by_risks, by_labels
        cases = self.patients.weights @ self.patients.labels
        return by_risks + max(0, (1 - self.aim.sensitivity) * (cases + 1) - 1 - by_labels), by_labels + 1

    def is_sensitive(self, candidates: Candidates) -> np.ndarray:
        by_risks, by_labels = self.most_missed
        return (candidates.likely_missed <= by_risks) & (candidates.missed <= by_labels)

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
            yield self.with_last_threshold_at_aim(steps, found)
            ratios *= np.where(self.is_sensitive(found), 1 / factor, factor)
            factor **= 0.5

    def with_last_threshold_at_aim(self, steps: Sequence[StepScores], found: Candidates) -> Candidates:
        """Prices move a threshold in jumps, which can pass right over the aim. This puts it as high as allowed."""
        patients = self.patients
        last = steps[-1]
        reached, ruled_out, _ = exits(steps, found.lows, found.highs)[-1]
        rows, ends, cuts = last.places_to_cut
        within_aim = np.ones((len(reached), len(cuts)), bool)
        counts = zip((last.risks, patients.labels), (found.likely_missed, found.missed), self.most_missed, strict=True)
        for ill, missed, most in counts:
            cases = patients.weights * ill
            missed_elsewhere = missed - ruled_out @ cases
            within_aim &= missed_elsewhere[:, None] + totals_up_to((reached * cases)[:, rows], ends) <= most
        lows, highs = found.lows.copy(), found.highs.copy()
        highest = cuts[np.maximum(within_aim.sum(axis=1) - 1, 0)]
        lows[:, -1] = highs[:, -1] = highest
        return candidates_with(patients, steps, found.prices, lows=lows, highs=highs)
