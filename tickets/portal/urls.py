from django.urls import path

from tickets.portal import views

app_name = "portal"
urlpatterns = [
    path("", views.home, name="home"),
    path("tickets/new/", views.new_ticket, name="new"),
    path("tickets/<int:ticket_id>/", views.ticket_page, name="ticket"),
    path("solved/<str:token>/", views.solved_by_mail, name="solved-by-mail"),
]
