"""Run each as a module from the checkout: `python -m benchmarks.engines`."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for us and our peers alike
os.environ.setdefault("OMP_NUM_THREADS", "1")
