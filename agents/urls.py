from django.urls import include, path

from agents import api

urlpatterns = [
    path("api/tickets/<int:id>/session", api.LatestSession.as_view()),
    path("demo/", include("agents.demo.urls")),
]
