from django.urls import include, path

from agents.calibration.pages import right_article
from agents.duplicates.views import likely_duplicates
from agents.portal.identity import confirm_identity
from agents.tools.views import approvals

urlpatterns = [
    path("api/", include("agents.api.urls")),
    path("tickets/<int:ticket_id>/confirm/", confirm_identity, name="confirm-identity"),
    path("desk/tickets/<int:ticket_id>/duplicates/", likely_duplicates, name="duplicates"),
    path("desk/tickets/<int:ticket_id>/diagnoses/<int:diagnosis_id>/", right_article, name="right-article"),
    path("desk/approvals/", approvals, name="approvals"),
    path("", include("agents.portal.urls")),
    path("demo/", include("agents.demo.urls")),
]
