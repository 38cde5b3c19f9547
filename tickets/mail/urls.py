from django.urls import path

from tickets.mail import views

urlpatterns = [
    path("desk/mail/", views.mail_page, name="mail"),
    path("desk/mail/<int:mail_id>/original/", views.original, name="original-mail"),
]
