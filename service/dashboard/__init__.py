"""The pages: static files that use only the JSON API."""
