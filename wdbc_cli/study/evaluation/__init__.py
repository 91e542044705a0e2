"""How anything is scored: folds, scores, intervals, thresholds, calibration, subgroups and sample size."""
