"""Watch a small neural network learn, in your terminal."""
