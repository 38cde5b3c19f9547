from django.urls import path

from agents import api

urlpatterns = [
    path("api/tickets/<int:id>/session", api.LatestSession.as_view()),
]
