import io
import zipfile

from openpyxl import Workbook


def workbook(edit=lambda book: None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(content := io.BytesIO())
    return content.getvalue()


def rewritten(content, old, new):
    """For what Excel writes and openpyxl cannot."""
    source = zipfile.ZipFile(io.BytesIO(content))
    with zipfile.ZipFile(changed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(old, new))
    return changed.getvalue()
