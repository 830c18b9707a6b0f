"""Behaving well in any terminal, on any link. Only this package uses Textual's private names."""
