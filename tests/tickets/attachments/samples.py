import io

from django.core.files.base import ContentFile
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from tickets import actions
from tickets.models import Channel


def file(name="sync.log", content=b"ERROR E-204"):
    return ContentFile(content.encode() if isinstance(content, str) else content, name=name)


def send(ticket, *files, body=""):
    return actions.write_as_customer(
        ticket=ticket, actor=ticket.requester, body=body, files=files, channel=Channel.PORTAL
    )


def picture(size=(60, 40), kind="PNG", mode="RGB", **options):
    Image.new(mode, size).save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


def pdf(*pages, password=None, repeat=1):
    writer = PdfWriter()
    font = _named(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page = writer.add_blank_page(600, 800)
        page[NameObject("/Resources")] = _named(Font=_named(F=font))
        drawing = DecodedStreamObject()
        drawing.set_data(f"BT /F 12 Tf 50 700 Td ({text}) Tj ET\n".encode() * (1 if text else 0) * repeat)
        page.replace_contents(drawing.flate_encode())
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(content := io.BytesIO())
    return content.getvalue()


def _named(**entries):
    return DictionaryObject({NameObject(f"/{name}"): value for name, value in entries.items()})
