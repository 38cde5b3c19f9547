"""What a customer does in the portal. On Ask's pages, the worker's turns follow."""

import re
from html import unescape

from bs4 import BeautifulSoup

from agents.models import Chat
from tests.agents.chats.chatting import QUESTION
from tests.agents.driving import work


def chat_at(url):
    return Chat.objects.get(pk=url.split("/")[2])


def ask(browser, product, question=QUESTION):
    """Gives the answer's address."""
    url = browser.post("/ask/", {"product": product.pk, "question": question}).url
    work()
    return url


def get_help(browser, answer_url):
    url = browser.post(answer_url).url
    work()
    return chat_at(url)


def page_of(chat):
    return f"/chats/{chat.pk}/"


def press(browser, chat, action, **fields):
    response = browser.post(page_of(chat), {"action": action, "prompt": chat.prompt_id or 0} | fields)
    work()
    chat.refresh_from_db()
    return response


def button(page, label):
    found = re.search(rf'value="([^"]*)"[^>]*>{re.escape(label)}</button>', page.text)
    return found and {"action": unescape(found[1])}


def offer_on(browser, url):
    return BeautifulSoup(browser.get(url).text, "html.parser").select_one("#thread form.decision")


def send(browser, form):
    response = browser.post(form["action"], {each["name"]: each["value"] for each in form.select("input")})
    work()
    return response
