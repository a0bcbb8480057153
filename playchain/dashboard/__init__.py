"""playchain in a browser. The pages hold no rules or learning: they drive the same model as the command line."""
