"""Points on a plane: generated, read from files, split and edited."""
