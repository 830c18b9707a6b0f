"""Step 3, the roles: which column is the label, and which are the inputs. Start at `jobs`."""
