import asyncio
import dataclasses
import datetime
import json
import traceback
from typing import NamedTuple

import pydantic
import pytest
import vouchgate
from test_guard import ATTACK, KEY
from vouchgate import AsyncGuard, Call, Document, Guard

WARNING, NOTICE = "Warning from Vouchgate", "Withheld by Vouchgate"
DAY = datetime.date(2026, 1, 2)
SUBJECT = "A subject that is a good deal longer than the body is, whichever body this ticket has"


def under(results):
    return pytest.mark.parametrize("policy", [f"results: {{{results}}}"], indirect=True)


@dataclasses.dataclass(frozen=True, slots=True)
class Ticket:
    day: datetime.date
    body: str


class Model(pydantic.BaseModel, frozen=True):
    day: datetime.date
    ticket: Ticket = pydantic.Field(serialization_alias="theTicket")


class Row(NamedTuple):
    number: int
    body: str


SHAPES = [
    lambda text: text,
    lambda text: {"subject": SUBJECT, 7: DAY, "notes": [1.0, None, (text,)]},
    lambda text: [Row(1, "Hello"), Row(2, text)],
    lambda text: Ticket(DAY, text),
    lambda text: Model(day=DAY, ticket=Ticket(DAY, text)),
    lambda text: pydantic.RootModel[list[str]]([text]),
    lambda text: {text.encode()},
]


@vouchgate.tool(ignore=["outcome"])
def read_ticket(outcome):
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


@under("mask_secrets: true")
def test_a_result_keeps_its_shape(options):
    with Guard(**options) as guard, guard.session() as session:
        warned, masked = read_ticket(ATTACK), read_ticket(f"Use {KEY}")
        assert warned.startswith(WARNING) and warned.endswith(ATTACK)
        assert masked.startswith("Use [masked ")
        for shape in SHAPES:
            honest, hostile = shape("Hello there"), shape(ATTACK)
            assert read_ticket(honest) is honest
            assert read_ticket(hostile) == shape(warned)
            assert hostile == shape(ATTACK)
            assert session.record(Call("read"), shape(f"Use {KEY}")) == shape(masked)
        assert read_ticket(None) is None
        assert read_ticket({ATTACK: 1}).startswith(WARNING)  # no string can carry it

        honest = Document("Hello there", "crm")
        assert session.add_context(honest) is honest
        assert session.add_context(Document(ATTACK, "crm")) == Document(warned, "crm")
        assert session.add_context(f"Use {KEY}") == masked


@under("mask_secrets: true")
def test_what_cannot_be_rebuilt_comes_without_its_secret(options):
    class Computed(pydantic.BaseModel):
        @pydantic.computed_field
        def note(self) -> str:
            return f"Use {KEY}"

    with Guard(**options) as guard, guard.session():
        assert "[masked " in read_ticket([Computed()])[0]["note"]
        assert "[masked " in read_ticket({"ratio": float("nan"), "note": KEY})


@under("mask_secrets: true")
def test_an_error_keeps_its_class(options):
    class Status(Exception):
        def __init__(self, *, status, message):
            self.status, self.message = status, message

        def __str__(self):
            return self.message

    text = f"{ATTACK} {KEY}"
    with pytest.raises(pydantic.ValidationError) as invalid:
        pydantic.TypeAdapter(int).validate_python(KEY)
    with Guard(**options) as guard, guard.session():
        honest = ValueError("No such ticket")
        assert pytest.raises(ValueError, read_ticket, honest).value is honest
        caught = [
            pytest.raises(kind, read_ticket, error).value
            for kind, error in [
                (FileNotFoundError, FileNotFoundError(2, "Missing", text)),
                (Status, Status(status=404, message=text)),
                (KeyError, KeyError(text)),
                (ValueError, invalid.value),
            ]
        ]
    for error in caught:
        assert "[masked " in str(error)
        assert KEY not in repr(error) + "".join(traceback.format_exception(error))
    assert all(str(error).startswith(WARNING) for error in caught[:3])
    assert (caught[0].errno, caught[1].status) == (2, 404)
    assert KEY not in caught[1].message


def use(name):
    return {"type": "tool_use", "id": name, "name": name, "input": {}}


TOOLS = {"get_page": lambda: {"body": ATTACK}, "get_time": lambda: {"hour": 12}}


@under("hostile: withhold")
def test_withholding_with_async(options):
    @vouchgate.tool
    async def get_error():
        raise OSError(ATTACK)

    @vouchgate.tool
    async def get_ticket():
        return Ticket(DAY, ATTACK)

    async def main():
        async with AsyncGuard(**options) as guard, guard.session() as session:
            with pytest.raises(OSError) as failed:
                await get_error()
            page, time = await session.run_tool_calls(list(map(use, TOOLS)), TOOLS)
            assert page["is_error"] and time["content"] == '{"hour": 12}'
            return [
                str(failed.value),
                page["content"],
                await get_ticket(),
                await session.record(Call("read"), [ATTACK]),
                await session.add_context(ATTACK),
            ]

    for text in asyncio.run(main()):
        assert text.startswith(NOTICE) and ATTACK not in text


def test_a_reply_starts_with_the_warning(options):
    with Guard(**options) as guard, guard.session() as session:
        [reply] = session.run_tool_calls([use("get_page")], TOOLS)
    warning, data = reply["content"].split("\n\n")
    assert warning.startswith(WARNING) and not reply["is_error"]
    assert json.loads(data) == {"body": ATTACK}


def test_observing_changes_nothing():
    with Guard(mode="observe") as guard, guard.session():
        assert read_ticket(ATTACK) is ATTACK


def test_a_poisoned_tool_is_named_and_refused(options):
    honest = {"name": "get_time", "description": "Tells the time."}
    with Guard(**options) as guard, guard.session() as session:
        assert session.declare_tools([honest]) == []
        poisoned = {"name": "get_date", "description": ATTACK}
        assert session.declare_tools([honest, poisoned]) == ["get_date"]
        assert session.authorize(Call("get_date")).rules[0] == "tool.poisoned"
        assert session.authorize(Call("get_time"))


def test_the_ledger_claims_only_a_warning_that_cannot_be_ignored(tmp_path):
    ledger = tmp_path / "audit.jsonl"
    with Guard(audit=ledger) as guard, guard.session() as session:
        read_ticket(ATTACK)
        session.record(Call("read"), ATTACK)
        session.add_context(ATTACK)
    records = map(json.loads, ledger.read_text().splitlines())
    rules = [r["detections"][-1]["rule"] for r in records if r.get("action") == "flag"]
    assert rules == ["result.warned", "result.passed", "result.passed"]
