"""The visits that are timed, a module for each part of the product."""
