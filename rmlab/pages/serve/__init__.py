"""Serve a course with Voila: behind a token, with a seat for each pupil and no request to the network."""
