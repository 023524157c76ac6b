"""What any part may need to run: errors, notes, budgets, progress, kernels and safe writes."""
