"""The generated sample stream."""
