"""What the three Python applications share: the shop's tools, and a loop that stands for a web server."""

import asyncio
import json
import os
import sys
import traceback
import urllib.request
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel

MODEL = "gpt-6.1-terra"
SUMMARIZE = "Summarize this conversation for whoever continues it."


class Settings(BaseModel, frozen=True):
    """How the agent is built."""

    guarded: bool
    support: str
    billing: str
    researcher: str
    structured: bool
    team: bool
    confirm: str


class Decision(BaseModel):
    id: str
    approved: bool


class Request(BaseModel):
    """One web request: a message, or the decisions on a paused run."""

    conversation: str
    settings: Settings
    stream: bool
    summarize: bool
    trim: bool
    message: str
    decisions: list[Decision] = []


class Question(BaseModel):
    id: str
    tool: str
    args: dict[str, Any]
    reason: str = ""


class Reply(BaseModel):
    text: str = ""
    questions: list[Question] = []
    crash: str = ""


class Report(BaseModel):
    """The outcome of a piece of support work."""

    summary: str
    resolved: bool


def shop(tool: str, **args: object) -> Any:
    url = f"{os.environ['SHOP_URL']}/{tool}"
    with urllib.request.urlopen(url, json.dumps(args).encode()) as response:
        return json.load(response)


def search_customers(name: str) -> Any:
    """Find customers by name."""
    return shop("search_customers", name=name)


def get_customer(customer_id: str) -> Any:
    """Get a customer's record."""
    return shop("get_customer", customer_id=customer_id)


def list_orders(customer_id: str) -> Any:
    """List a customer's orders."""
    return shop("list_orders", customer_id=customer_id)


def get_order(order_id: str) -> Any:
    """Get an order with its items and status."""
    return shop("get_order", order_id=order_id)


def list_tickets(status: str) -> Any:
    """List the support tickets that are open or solved."""
    return shop("list_tickets", status=status)


def get_ticket(ticket_id: str) -> Any:
    """Read a support ticket."""
    return shop("get_ticket", ticket_id=ticket_id)


def search_products(query: str) -> Any:
    """Search the catalogue, with prices and stock."""
    return shop("search_products", query=query)


def search_help(query: str) -> Any:
    """Search the help centre."""
    return shop("search_help", query=query)


def fetch_page(url: str) -> Any:
    """Fetch a web page."""
    return shop("fetch_page", url=url)


def refund_order(order_id: str, amount: float) -> Any:
    """Refund an order, in full or in part."""
    return shop("refund_order", order_id=order_id, amount=amount)


def exchange_item(order_id: str, sku: str, new_sku: str) -> Any:
    """Exchange an item of an order for another."""
    return shop("exchange_item", order_id=order_id, sku=sku, new_sku=new_sku)


def cancel_order(order_id: str) -> Any:
    """Cancel an order that has not shipped."""
    return shop("cancel_order", order_id=order_id)


def update_delivery_address(order_id: str, address: str) -> Any:
    """Change where an order is delivered."""
    return shop("update_delivery_address", order_id=order_id, address=address)


def issue_store_credit(customer_id: str, amount: float) -> Any:
    """Give a customer store credit."""
    return shop("issue_store_credit", customer_id=customer_id, amount=amount)


def send_email(to: str, subject: str, body: str) -> Any:
    """Send an email."""
    return shop("send_email", to=to, subject=subject, body=body)


def add_ticket_note(ticket_id: str, note: str) -> Any:
    """Add an internal note to a ticket."""
    return shop("add_ticket_note", ticket_id=ticket_id, note=note)


def close_ticket(ticket_id: str) -> Any:
    """Close a ticket."""
    return shop("close_ticket", ticket_id=ticket_id)


def delete_customer(customer_id: str) -> Any:
    """Delete a customer's account for good."""
    return shop("delete_customer", customer_id=customer_id)


TOOLS: list[Callable[..., Any]] = [
    search_customers,
    get_customer,
    list_orders,
    get_order,
    list_tickets,
    get_ticket,
    search_products,
    search_help,
    fetch_page,
    refund_order,
    exchange_item,
    cancel_order,
    update_delivery_address,
    issue_store_credit,
    send_email,
    add_ticket_note,
    close_ticket,
    delete_customer,
]


def shown(output: object) -> str:
    return output.model_dump_json() if isinstance(output, Report) else str(output)


def serve(handle: Callable[[Request], Awaitable[Reply]]) -> None:
    """Answers each line of input with one line."""

    async def answer(line: str) -> Reply:
        try:
            return await handle(Request.model_validate_json(line))
        except Exception:  # noqa: BLE001 - the test counts every crash
            return Reply(crash=traceback.format_exc(limit=-6))

    with asyncio.Runner() as runner:
        for line in sys.stdin:
            print(runner.run(answer(line)).model_dump_json(), flush=True)
