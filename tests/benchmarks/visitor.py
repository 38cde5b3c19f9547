"""A signed-in member of staff. For each address on standard input, says how long the desk took to answer.

It calls the project's WSGI application, so middleware, queries and templates count, and the network does not.
"""

import json
import sys
import time

from django.contrib.auth import get_user_model
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.test import Client, RequestFactory


def visit(application, browser, address):
    statuses, queries = [], []

    def count(execute, sql, *rest):
        queries.append(sql)
        return execute(sql, *rest)

    environ = browser.get(address).environ
    with connection.execute_wrapper(count):
        started = time.perf_counter()
        response = application(environ, lambda status, headers: statuses.append(status))
        body = b"".join(response)
        response.close()
        seconds = time.perf_counter() - started
    return {"status": statuses[0], "seconds": seconds, "queries": len(queries), "body": body.decode()}


def signed_in():
    client, browser = Client(), RequestFactory(SERVER_NAME="localhost")
    client.force_login(get_user_model().objects.get(pk=1))
    browser.cookies = client.cookies
    return browser


if __name__ == "__main__":
    application = get_wsgi_application()
    browser = signed_in()
    for line in sys.stdin:
        print(json.dumps(visit(application, browser, line.strip())), flush=True)
