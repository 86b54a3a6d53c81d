"""From a trial table to the numbers that a task's models take."""
