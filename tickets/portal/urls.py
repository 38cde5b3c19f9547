from django.urls import path

from tickets.portal import badge, issues, ratings, views
from tickets.strangers import views as strangers

app_name = "portal"
urlpatterns = [
    path("", views.home, name="home"),
    path("tickets/new/", views.new_ticket, name="new"),
    path("tickets/<int:ticket_id>/", views.ticket_page, name="ticket"),
    path("tickets/<int:ticket_id>/rating/", ratings.rate, name="rate"),
    path("issues/<int:issue_id>/", issues.issue_page, name="issue"),
    path("confirm/", strangers.ask_for_code, name="confirm-address"),
    path("confirm/code/", strangers.enter_code, name="enter-code"),
    path("widget/<slug:slug>/unread/", badge.unread_count, name="unread"),
    path("rate/<str:token>/", ratings.rate_by_mail, name="rate-by-mail"),
    path("solved/<str:token>/", views.solved_by_mail, name="solved-by-mail"),
]
