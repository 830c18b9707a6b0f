"""From settings and data to a run that can be played, changed, rewound, raced and saved."""
