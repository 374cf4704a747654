"""What any model of English should get right."""
