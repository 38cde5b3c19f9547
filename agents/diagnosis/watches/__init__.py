"""Runs a problem's check outside any turn. A watch's row is locked after its ticket and its session."""
