"""What a model was trained on, and how well it does."""

from pydantic import BaseModel


class Card(BaseModel):
    """Holds the facts from which a model card is written."""

    data: list[str]
    """A line on each corpus and resource."""
    encoders: list[str]
    """The encoders that gave it vectors or labels, and whose terms may therefore apply."""
    scores: dict[str, dict[str, float]]
    """The main task's scores, by split and metric."""
    learnt: dict[str, list[int]] = {}
    """The sorted keys of each task's training documents or sentences. No export has them."""
