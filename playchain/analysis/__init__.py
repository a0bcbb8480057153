"""From result tables to figures, summaries and plots."""
