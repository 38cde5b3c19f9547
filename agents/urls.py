from django.urls import include, path

from agents import views

urlpatterns = [
    path("api/", include("agents.api.urls")),
    path("tickets/<int:ticket_id>/confirm/", views.confirm_identity, name="confirm-identity"),
    path("desk/approvals/", views.approvals, name="approvals"),
    path("demo/", include("agents.demo.urls")),
]
