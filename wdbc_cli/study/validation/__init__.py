"""Saved models on patients from elsewhere: how they score, and how those patients differ from the study."""
