"""The stages: each reads artifacts, calls the study, and writes artifacts."""
