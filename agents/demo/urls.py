from django.urls import path

from agents.demo import views, web_app
from agents.demo.service import api

app_name = "demo"

urlpatterns = [
    path("", views.front, name="front"),
    path("sign-in/<str:role>/", views.sign_in, name="sign-in"),
    path("stories/<slug:key>/start/", views.start_story, name="start-story"),
    path("stories/<slug:key>/", views.story_ticket, name="story"),
    path("ask/<slug:key>/", views.suggest, name="suggest"),
    path("sync/", views.sync_app, name="app"),
    path("web/", web_app.page, name="web-app"),
    path("web/identity", web_app.identity, name="identity"),
    path("sync/api/status", api.status),
    path("sync/api/actions/<slug:action>", api.act),
]
