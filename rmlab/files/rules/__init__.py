"""Read and write rule files."""
