"""The second tier: kernels optimised again, together, for the settings of one run."""
