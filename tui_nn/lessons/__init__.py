"""Lessons: TOML files of short steps. They name settings and views, and hold no code."""
