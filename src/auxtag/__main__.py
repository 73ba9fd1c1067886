"""`python -m auxtag`."""

from auxtag.cli import main

if __name__ == "__main__":
    main()
