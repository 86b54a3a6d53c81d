"""A user's own model: functions of one data set, run as a batch simulator of a task."""
