"""What is wrong with rule text, in plain words and with the likely fix."""
