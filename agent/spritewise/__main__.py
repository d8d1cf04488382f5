"""``python -m spritewise`` is the ``spritewise`` command."""

from spritewise.cli.app import main

if __name__ == "__main__":
    main()
