"""Reports to forward: HTML, JSON or CSV, from Redis or straight from a file."""
