from django.urls import path

from support.branding import views

app_name = "brand"
urlpatterns = [
    path("<slug:slug>/tokens.css", views.stylesheet, name="stylesheet"),
    path("<slug:slug>/logo.png", views.logo, name="logo"),
]
