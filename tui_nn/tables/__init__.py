"""Files, frames and arrays become typed columns (`reading`, `frames`), and then `points`."""
