"""A diagnosis turn as five LangGraph nodes. Runs in the peer's own environment."""

import operator
import os
from typing import Annotated, TypedDict

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import END, START, StateGraph

from . import turn_trial

DIAGNOSES = {is_reply: turn_trial.diagnosis(is_reply=is_reply) for is_reply in (False, True)}


class State(TypedDict, total=False):
    messages: Annotated[list, operator.add]
    articles: list
    diagnosis: dict
    is_grounded: bool
    move: str


def retrieve(state):
    return {"articles": turn_trial.ARTICLES}


def diagnose(state):
    return {"diagnosis": DIAGNOSES[len(state["messages"]) > 1]}


def ground(state):
    bodies = {article["key"]: article["body"] for article in state["articles"]}
    citations = state["diagnosis"]["citations"]
    return {"is_grounded": all(each["quote"] in bodies[each["article_key"]] for each in citations)}


def decide(state):
    return {
        "move": "reply" if state["is_grounded"] and state["diagnosis"]["confidence"] >= 0.75 else "question"
    }


def respond(state):
    return {"messages": [{"role": "ai", "text": state["diagnosis"][state["move"]]}]}


def main():
    builder = StateGraph(State).add_sequence([retrieve, diagnose, ground, decide, respond])
    builder.add_edge(START, "retrieve").add_edge("respond", END)
    with PostgresSaver.from_conn_string(os.environ["DATABASE_URL"]) as saver:
        saver.setup()
        graph = builder.compile(checkpointer=saver)

        def write(conversation, text):
            said = {"messages": [{"role": "customer", "text": text}]}
            thread = {"configurable": {"thread_id": str(conversation)}}
            return lambda: graph.invoke(said, thread, durability="sync")

        turn_trial.run(write)


if __name__ == "__main__":
    main()
