from django.urls import path

from knowledge import api

urlpatterns = [path("knowledge/retrieve", api.Retrieve.as_view())]
