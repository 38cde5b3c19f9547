from django.urls import path

from agents.demo import views

app_name = "demo"

urlpatterns = [
    path("", views.front, name="front"),
    path("sign-in/<str:role>/", views.sign_in, name="sign-in"),
]
