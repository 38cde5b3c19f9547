from allauth.account import views as account
from allauth.account.decorators import secure_admin_login
from django.apps import apps
from django.contrib import admin
from django.http import Http404
from django.urls import include, path, re_path
from django.views.defaults import page_not_found
from drf_spectacular.views import SpectacularSwaggerSplitView

from support import widget
from support.api.errors import unknown_route
from support.api.schema import Schema
from support.visits import views as visits

admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
handler400 = "tickets.pages.bad_request"

# django-simple-history hands the ids in its addresses to the database unchecked.
HISTORY_OF_NO_ID = r"^admin/\w+/\w+/(?![0-9]{1,18}/history/(?:[0-9]{1,18}/?)?\Z)[\s\S]+/history/"

urlpatterns = [
    path("", include("tickets.portal.urls")),
    path("", include("tickets.attachments.urls")),
    path("", include("tickets.mail.urls")),
    path("", include("tickets.records.urls")),
    path("", include("agents.urls" if apps.is_installed("agents") else [])),
    path("", include("knowledge.help_centre.urls")),
    path("widget.js", widget.loader, name="widget-loader"),
    path("widget/launcher.json", widget.launcher, name="widget-launcher"),
    path("widget/<slug:slug>/", widget.frame, name="widget-frame"),
    path("widget/<slug:slug>/visit/", visits.start_visit, name="widget-visit"),
    path("widget/<slug:slug>/sign-out/", visits.sign_out, name="widget-sign-out"),
    path("brand/", include("support.branding.urls")),
    path("desk/", include("tickets.desk.urls")),
    re_path(HISTORY_OF_NO_ID, page_not_found, {"exception": Http404()}),
    path("admin/", admin.site.urls),
    path("accounts/login/", account.login, name="account_login"),
    path("accounts/login/code/", account.request_login_code, name="account_request_login_code"),
    path("accounts/login/code/confirm/", account.confirm_login_code, name="account_confirm_login_code"),
    path("accounts/logout/", account.logout, name="account_logout"),
    path("accounts/inactive/", account.account_inactive, name="account_inactive"),
    path("accounts/two-factor/", include("allauth.mfa.urls")),
    path("api/", include("tickets.api.urls")),
    path("api/", include("knowledge.api_urls")),
    path("api/schema", Schema.as_view(), name="schema"),
    path("api/docs", SpectacularSwaggerSplitView.as_view(), name="api-docs"),
    re_path(r"^api(?:/|$)", unknown_route),
]
