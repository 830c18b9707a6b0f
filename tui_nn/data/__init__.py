"""Datasets: their rows, their inputs and planes, and how they are generated, split and edited."""
