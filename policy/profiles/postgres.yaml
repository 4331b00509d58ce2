# @modelcontextprotocol/server-postgres 0.6.2. Its draft needs no correction: the gate reads each statement, so it sees one
# that would end the read-only transaction.
version: 1
