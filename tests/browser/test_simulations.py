from playwright.sync_api import expect

SIMULATIONS = """\
account: {upload_rate: limited}
tools:
  lift_rate_limit: {sets: {upload_rate: unlimited}}
simulations:
  - name: The limit is lifted
    goal: You want faster uploads.
    opening: Uploads are very slow.
    expect: {ticket: resolved_by_ai}
  - name: Nobody touches the limit
    goal: You want faster uploads.
    opening: Uploads are very slow.
    expect: {ticket: resolved_by_ai, never_calls: [lift_rate_limit]}
"""


def test_an_admin_edits_the_simulations_runs_them_and_reads_a_failure(visit):
    page = visit("admin")
    page.goto("/admin/playground/")
    page.get_by_role("link", name="run the simulations").click()
    page.get_by_role("link", name="Edit the simulations").click()
    page.get_by_label("simulations.yaml").fill(SIMULATIONS.replace("goal", "gaol", 1))
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("line 6: “gaol” is not a field. Did you mean “goal”?")).to_be_visible()
    page.get_by_label("simulations.yaml").fill(SIMULATIONS)
    page.get_by_role("button", name="Save", exact=True).click()

    page.get_by_role("link", name="Run them").click()
    page.get_by_role("button", name="Run", exact=True).dblclick()
    expect(page.get_by_text("of 2 conversations done")).to_be_visible()
    expect(page.get_by_text("1 of 2 conversations ended as expected")).to_be_visible(timeout=300_000)
    page.get_by_text("Nobody touches the limit").click()
    expect(page.get_by_text("The desk calls lift_rate_limit.").first).to_be_visible()
