"""How a study is laid out beyond its options."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """The choices that lay a study out, beyond its options.

    A study's folder keeps those that it began with, so that its runs stay in use.
    """

    whole_documents: bool = True
    """Whether a dev or test split that is set aside takes whole documents, and not sentences."""
    rotation: bool = True
    """Whether a small corpus with no test split may have rotating folds, and not fixed splits."""
    stages: bool = True
    """Whether seeds may be added to settle a verdict."""
    outside_bias: bool = True
    """Whether a bias for the outside label is chosen unasked."""
    cautious: bool = True
    """Whether copies stay in one split, rare words are dropped, and a tiny dev chooses nothing."""
    inherits_runs: bool = False
    """Whether the folder may hold runs under the keys that `migrations.py` works out."""


USUAL = Conventions()
