"""Run folders: their tables, checkpoints and exports."""
