"""Play a batch of fights, round by round. `course.py` is the place to start reading."""
