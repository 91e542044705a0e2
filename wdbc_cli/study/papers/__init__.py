"""The two papers: expansion, tuning, the routes, Agarap's models, and each paper's own protocol."""
