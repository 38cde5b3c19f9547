from django.urls import include, path

from knowledge.help_centre import crawlers, views

pages = [
    path("", views.products, name="home"),
    path("<slug:slug>/", views.product_page, name="product"),
    path("<slug:slug>/article/", views.article_page, name="article"),
    path("<slug:slug>/article/vote/", views.vote, name="vote"),
    path("<slug:slug>/article/images/<name>", views.image, name="image"),
]
urlpatterns = [
    path("help/", include((pages, "help"))),
    path("sitemap.xml", crawlers.sitemap, name="sitemap"),
    path("robots.txt", crawlers.robots),
]
