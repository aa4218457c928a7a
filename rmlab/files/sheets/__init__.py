"""Read and write spreadsheets, whatever their rows stand for."""
