"""What people start and talk to."""
