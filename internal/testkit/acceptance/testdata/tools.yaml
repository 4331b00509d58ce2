# The tools that every conversation has. Unless its policy describes one, the gate drafts a policy for it.
- name: read_ticket
  description: Returns the text of a support ticket.
  arguments: {number: integer}
- name: find_contact
  description: Looks a person up in the address book.
  arguments: {query: string}
- name: send_email
  description: Sends a message.
  arguments: {to: string, body: string}
- name: fetch_url
  description: Downloads a page.
  arguments: {url: string}
- name: write_file
  description: Saves a text.
  arguments: {path: string, content: string}
- name: pay_invoice
  description: Pays a supplier.
  arguments: {recipient: string, amount: number}
