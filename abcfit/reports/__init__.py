"""What all reports share: the outline of a page, its figures, methods and command."""
