"""How much rmlab accepts. Each limit is far above real use, and is checked before memory is spent."""

BONUS = 10_000
RANKS = 1_000
FEET = 100_000
DICE = 1_000
CELL_HITS = 9_999
GRID_ROWS = 20_000_000
OUTCOME_SCENARIOS = 100_000
OUTCOME_ROWS = 20_000_000
CHART_POINTS = 50_000
FILE_BYTES = 2_000_000
TABLE_FILES = 2_000
LAYERS = 100
