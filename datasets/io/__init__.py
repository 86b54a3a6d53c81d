"""From files to sheets of cells."""
