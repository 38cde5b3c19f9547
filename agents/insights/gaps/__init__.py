"""What the articles fail to answer."""
