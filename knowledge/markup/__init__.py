"""HTML and Markdown as the article that a person sees."""
