import re


class Tab:
    """A ticket's page as someone has it open: its buttons post what it showed when it was loaded."""

    def __init__(self, client, ticket):
        self.client, self.ticket, self.url = client, ticket, ticket.get_absolute_url()
        self.page = client.get(self.url)

    def press(self, action, **fields):
        hidden = dict(re.findall(r'name="(seen|read)" value="(\d+)"', self.page.text))
        self.page = self.client.post(self.url, {"action": action} | hidden | fields, follow=True)
        self.ticket.refresh_from_db()
        return self.page

    def poll(self):
        return self.client.get(self.url, {"version": self.page.context["version"]})
