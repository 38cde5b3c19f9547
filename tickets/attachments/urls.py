from django.urls import path

from support.pictures import LONGEST_SIDE
from tickets.attachments.serving import THUMBNAIL_SIDE, download, picture

app_name = "attachments"
urlpatterns = [
    path("attachments/<int:attachment_id>/", download, name="download"),
    path("attachments/<int:attachment_id>/picture/", picture, {"longest_side": LONGEST_SIDE}, name="picture"),
    path(
        "attachments/<int:attachment_id>/thumbnail/",
        picture,
        {"longest_side": THUMBNAIL_SIDE},
        name="thumbnail",
    ),
]
