"""Fills the run's empty database and prints its tokens. `create_token` would take a process for each."""

import json
import sys

import django
from django.core.management import call_command

if __name__ == "__main__":
    django.setup()
    from support.actions import issue_token
    from support.models import Role, User

    product, customers = sys.argv[1:]
    call_command("load_product", product)
    users = [User.objects.for_email("approver@example.com", role=Role.ADMIN)]
    users += [User.objects.for_email(f"{number}@example.com") for number in range(int(customers))]
    print(json.dumps([issue_token(user=user) for user in users]))
