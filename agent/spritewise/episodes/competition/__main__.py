"""``python -m spritewise.episodes.competition`` is what ``spritewise.Agent`` starts."""

import sys

from spritewise.episodes.competition.process import main

sys.exit(main())
