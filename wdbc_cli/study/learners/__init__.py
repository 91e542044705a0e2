"""From training rows to a predictor: the one `Learner` interface, and the models behind it."""
