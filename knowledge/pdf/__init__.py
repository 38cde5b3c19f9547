"""Works out what a person sees on a PDF's pages: paragraphs, lists, tables and links, in reading order.

PDFium reads the glyphs and shapes, several times faster than pdfplumber does, and pdfplumber finds the cells
between ruled lines. This runs in the process that `support.pdf` starts, so it imports nothing of Django.
`knowledge.readers.pages` joins the pages into an article.
"""
