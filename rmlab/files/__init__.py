"""Read and write every format that users keep, and find their things in the lab by name."""
