import json
import os
import subprocess

import pytest

POLICY = """version: 1
gate:
  tools:
    contacts: {effect: read, result: {fields: [{path: email, label: record, kind: email}]}}
"""


@pytest.fixture
def policy(request, tmp_path):
    """A test may give more lines for it, as a parameter."""
    (tmp_path / "policy.yaml").write_text(POLICY + getattr(request, "param", ""))
    return tmp_path / "policy.yaml"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("VOUCHGATE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def service(policy, home):
    command = [
        os.environ["VOUCHGATE_BINARY"],
        "serve",
        "--listen=0",
        f"--policy={policy}",
    ]
    environment = os.environ | {"VOUCHGATE_TOKEN": "test"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE) as process:
        yield (
            process,
            {"url": json.loads(process.stderr.readline())["address"], "token": "test"},
        )
        process.kill()


@pytest.fixture(params=["local", "remote"])
def options(request, policy):
    if request.param == "local":
        return {"policy": policy}
    return request.getfixturevalue("service")[1]
