from django.urls import include, path

from agents import views
from agents.calibration.pages import right_article
from agents.duplicates.views import likely_duplicates

urlpatterns = [
    path("api/", include("agents.api.urls")),
    path("tickets/<int:ticket_id>/confirm/", views.confirm_identity, name="confirm-identity"),
    path("desk/tickets/<int:ticket_id>/duplicates/", likely_duplicates, name="duplicates"),
    path("desk/tickets/<int:ticket_id>/diagnoses/<int:diagnosis_id>/", right_article, name="right-article"),
    path("desk/approvals/", views.approvals, name="approvals"),
    path("", include("agents.portal.urls")),
    path("demo/", include("agents.demo.urls")),
]
