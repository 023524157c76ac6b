"""Python: `module` exports a model as a module that stands alone."""
