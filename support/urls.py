from allauth.account import views as account
from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from support.api.errors import unknown_route

admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
handler400 = "tickets.pages.bad_request"

urlpatterns = [
    path("", include("tickets.portal.urls")),
    path("", include("agents.urls")),
    path("desk/", include("tickets.desk.urls")),
    path("admin/", admin.site.urls),
    path("accounts/login/", account.login, name="account_login"),
    path("accounts/login/code/", account.request_login_code, name="account_request_login_code"),
    path("accounts/login/code/confirm/", account.confirm_login_code, name="account_confirm_login_code"),
    path("accounts/logout/", account.logout, name="account_logout"),
    path("accounts/inactive/", account.account_inactive, name="account_inactive"),
    path("api/", include("tickets.api.urls")),
    path("api/", include("knowledge.urls")),
    path("api/schema", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs", SpectacularSwaggerSplitView.as_view(), name="api-docs"),
    re_path(r"^api(?:/|$)", unknown_route),
]
