"""`auxtag demo`."""

from auxtag.cli.report import print_study


def demo(*, out: str = "runs/demo") -> None:
    """Run a whole study on a small bundled sample, offline.

    Parameters
    ----------
    out
        The study's folder.
    """
    from auxtag.api import demo as sample

    print(
        "Do parts of speech or word frequencies help to find named entities?\n"
        "The data is a small model-labelled sample. This is the same as:\n\n"
        f"  {sample.demo_command(out)}\n",
        flush=True,
    )
    print_study(sample.demo(out=out))
