"""Boxes over the screen, which take the keys until they close."""
