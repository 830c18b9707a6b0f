"""From arrays to coloured character cells. Nothing here knows about Textual or terminals."""
