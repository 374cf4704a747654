"""Reading a topic's newest records without joining a group, with either client library."""
