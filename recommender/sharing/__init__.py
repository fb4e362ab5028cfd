"""Title encoding and the ranking of readers, cut into shares that any number of workers take."""

SHARES = "shares"  # the queue; its workers need nothing of the main machine's own disk
