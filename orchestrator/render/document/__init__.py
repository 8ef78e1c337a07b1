"""An experiment as a document to publish: its contents, in Markdown and in HTML."""
