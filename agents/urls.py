from django.urls import include, path

from agents import api, views

urlpatterns = [
    path("api/tickets/<int:id>/session", api.LatestSession.as_view()),
    path("tickets/<int:ticket_id>/confirm/", views.confirm_identity, name="confirm-identity"),
    path("demo/", include("agents.demo.urls")),
]
