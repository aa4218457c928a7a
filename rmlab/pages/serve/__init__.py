"""Voila as `rmlab serve` runs it: a course behind a token, with a seat for each pupil and no request to the network."""
