"""What every kind of result shares: a record, tidy tables, and the folder that holds them."""
