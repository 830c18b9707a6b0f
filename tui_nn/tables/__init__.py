"""A file or a frame becomes a dataset in four steps, and `reading` takes it through them.

1. `layout` finds the format, the separator and the header, and says what every line is.
2. `types` says what each column holds: numbers, categories, dates, times or text.
3. `roles` gives each column its job: the label, an input, the split, an id or none.
4. `encoding` makes a dataset of those columns, fitted to its training rows.

Each guess is a named `Rule` in an ordered list. The rule that decided is recorded, and a flag can
overrule it. `new_rows` guesses nothing: it takes the types that a run has saved.
"""
