from django.contrib import admin
from django.urls import include, path

from agents.admin.playground import trials
from agents.desk.approvals import approvals
from agents.desk.duplicates import likely_duplicates
from agents.desk.marks import right_article
from agents.insights.gaps.views import gaps
from agents.insights.views import insights
from agents.portal.identity import confirm_identity

for_admins = admin.site.admin_view

urlpatterns = [
    path("api/", include("agents.api.urls")),
    path("tickets/<int:ticket_id>/confirm/", confirm_identity, name="confirm-identity"),
    path("desk/tickets/<int:ticket_id>/duplicates/", likely_duplicates, name="duplicates"),
    path("desk/tickets/<int:ticket_id>/diagnoses/<int:diagnosis_id>/", right_article, name="right-article"),
    path("desk/approvals/", approvals, name="approvals"),
    path("admin/insights/", for_admins(insights), name="insights"),
    path("admin/gaps/", for_admins(gaps), name="gaps"),
    path("admin/playground/", for_admins(trials.playground), name="playground"),
    path("admin/playground/<int:trial_id>/", for_admins(trials.trial), name="trial"),
    path("admin/playground/case/<int:case_id>/", for_admins(trials.with_a_case), name="try-case"),
    path("", include("agents.portal.urls")),
    path("demo/", include("agents.demo.urls")),
]
