"""Read and write fighters, parties and bestiaries."""
