"""Points on a plane: generated, split and edited."""
