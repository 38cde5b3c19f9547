from django.urls import path

from tickets.records import views

app_name = "records"
urlpatterns = [
    path("desk/export.csv", views.export_queue, name="export"),
    path("desk/tickets/<int:issue_id>/linked/export.csv", views.export_queue, name="export-linked"),
    path("desk/customers/<int:customer_id>/", views.customer_page, name="customer"),
]
