"""Times every endpoint, page and reading command at three sizes."""
