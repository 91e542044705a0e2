"""The answer: what panels cost, the search, the frontier, the verdict and the stepwise protocol."""
