"""What the articles fail to answer, and new ones drafted from solved tickets."""
