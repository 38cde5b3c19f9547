from django.urls import path

from agents.portal import answers, chats, ticket_form

app_name = "ask"
urlpatterns = [
    path("ask/", answers.ask, name="new"),
    path("ask/<int:chat_id>/", answers.answer_page, name="answer"),
    path("ask/<int:chat_id>/ticket/", ticket_form.new_ticket, name="ticket"),
    path("chats/<int:chat_id>/", chats.chat_page, name="chat"),
    path("tickets/<int:ticket_id>/chat/", chats.filed_chat, name="filed-chat"),
]
