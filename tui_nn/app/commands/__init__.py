"""The commands that several views share."""
