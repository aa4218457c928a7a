"""The parts that every screen is built from. A script or a style sheet lies beside the module that loads it."""
