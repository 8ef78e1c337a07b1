"""Results as people read them: in a terminal, in Markdown, in HTML and as charts."""
