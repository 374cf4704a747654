"""What lies behind the counts: examples, drivers, distinct authors, and posts that name two topics."""
