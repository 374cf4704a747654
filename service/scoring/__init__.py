"""`moodwire score`: a file of posts to their labels, with no servers."""
