"""Times a look-up through MCP beside one through HTTP, both on loopback and in this process.

Run it with `pytest -s tests/benchmarks/mcp_calls.py`.
"""

import statistics
import time

from policies.models import Tool
from tests.mcp_server import every_kind
from tests.policies.test_mcp_tools import call

CALLS = 50


@every_kind
def test_a_look_up(exports, service, request):
    service.routes["/account"] = exports.find_account("ann@example.com")
    tools = {
        "MCP": exports.add_tool("find_account", read_only=True, body={"email": "{customer.email}"}),
        "HTTP": Tool(url=f"{service.url}/account", query={"email": "{customer.email}"}, read_only=True),
    }
    times = {name: [] for name in tools}
    for _ in range(CALLS):
        for name, tool in tools.items():
            start = time.perf_counter()
            assert call(tool).status == "succeeded"
            times[name].append((time.perf_counter() - start) * 1000)
    for name, each in times.items():
        print(
            f"\n{request.node.name} {name}: median {statistics.median(each):.1f} ms, best {min(each):.1f} ms"
        )
