"""The words and tables of each section. None imports Matplotlib, so the terminal can show them at once."""
