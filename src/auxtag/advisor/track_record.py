"""How well rankings did on stored studies. `benchmarks/advisor.py` writes it."""

from importlib.resources import files
from typing import Self

from pydantic import BaseModel


class Performance(BaseModel):
    """How well one way of ranking candidates did, over all stored studies."""

    regret: float
    """The mean points by which the top choice fell short of the best system."""
    correlation: float | None
    """The mean of Spearman's correlation between the ranking and the candidates' gains."""
    p: float | None = None
    """How often random orders correlate as strongly."""


class TrackRecord(BaseModel):
    """The performance of each ranker and predictor, with the studies that it rests on."""

    basis: str
    """The studies, in words."""
    rankers: dict[str, Performance]
    predictors: dict[str, Performance]
    """The performance of each measure when it ranks alone."""
    gains: dict[str, float] = {}
    """The mean points on test of the candidates that were called promising, and of the others."""
    with_resources: dict[str, Performance]
    """Rankers that need no pilot, on studies that have text, names or a teacher."""

    @classmethod
    def shipped(cls) -> Self:
        """Read the record that comes with the package."""
        return cls.model_validate_json((files(__package__) / "track_record.json").read_bytes())
