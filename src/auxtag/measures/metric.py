"""The names of the metrics, which `--help` lists without waiting for NumPy."""

from typing import Literal

Metric = Literal["accuracy", "token_precision", "token_recall", "token_f1", "span_f1"]
