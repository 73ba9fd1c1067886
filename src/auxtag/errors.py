"""The one exception that auxtag raises on purpose."""


class AuxtagError(Exception):
    """A mistake in the user's files or settings; the message gives place, cause and remedy."""
