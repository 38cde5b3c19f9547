from django.urls import path

from tickets.care import views

app_name = "care"
urlpatterns = [
    path("desk/account/", views.account, name="account"),
    path("tickets/<int:ticket_id>/rating/", views.rate, name="rate"),
    path("rate/<str:token>/", views.rate_by_mail, name="rate-by-mail"),
]
