"""Step 2, the types: what each column holds, and its gaps. Start at `kinds`."""
