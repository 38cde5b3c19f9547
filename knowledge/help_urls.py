from django.urls import path

from knowledge import views

app_name = "help"
urlpatterns = [
    path("", views.products, name="home"),
    path("<slug:slug>/", views.product_page, name="product"),
    path("<slug:slug>/article/", views.article_page, name="article"),
    path("<slug:slug>/article/images/<name>", views.image, name="image"),
]
