"""Everything that imports Matplotlib, but for the papers' figures."""
