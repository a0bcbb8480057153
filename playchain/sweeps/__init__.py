"""Parameter sweeps: a definition, its points, the workers that run them, and the folder of results."""
