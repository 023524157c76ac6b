"""Python: `function` reads a function as rules, and `module` exports a model as a module."""
