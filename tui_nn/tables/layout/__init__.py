"""Step 1, the layout: columns of cells, and an account of every line. Start at `files`."""
