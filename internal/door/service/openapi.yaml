openapi: 3.1.0
info:
  title: Vouchgate
  version: 0.1.0
  license: {name: Apache-2.0, identifier: Apache-2.0}
  description: >-
    Scans texts, decides tool calls, takes answers to questions and reads the ledger. A verdict comes with status 200, also when it is block.
    Any other status means that nothing may go ahead. Later releases may add members to an answer.
security: [{token: []}]
paths:
  /v1/scan:
    post:
      operationId: scan
      summary: Scan one text
      description: Needs a token that may decide.
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Text"}}}}
      responses:
        "200": {$ref: "#/components/responses/Decision"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/scan/batch:
    post:
      operationId: scanBatch
      summary: Scan several texts
      description: Needs a token that may decide. If one item is not understood, none is scanned.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [items]
              additionalProperties: false
              properties:
                items: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Text"}}
      responses:
        "200":
          description: A record for each item, in order.
          content:
            application/json:
              schema:
                type: object
                required: [records]
                properties:
                  records: {type: array, items: {$ref: "#/components/schemas/Decision"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/review:
    post:
      operationId: review
      summary: Ask the policy's judge about a request
      description: Needs a token that may decide. Without a verdict, the record is not evaluated and is never allow.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              additionalProperties: false
              properties:
                text: {type: string}
                id: {$ref: "#/components/schemas/CallID"}
      responses:
        "200": {$ref: "#/components/responses/Decision"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sessions:
    post:
      operationId: createSession
      summary: Start a session, or take up that of an id
      description: >-
        Needs a token that may decide. Keep one for each conversation. Only this caller can reach it. With an id, the
        request can be repeated, on any replica, and leads to the same session until that expires or is deleted.
        After that it starts a new one. After an expiry, that counts as having read unknown text.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                id: {type: string, minLength: 1, maxLength: 1024, description: "Your own name for the conversation, of up to 1024 bytes."}
      responses:
        "200":
          description: The session of this id was there, and goes on.
          content: &session
            application/json:
              schema:
                type: object
                required: [id]
                properties:
                  id: {type: string, description: "The service's id of the session, for the address of later requests. Records give it as session_id."}
        "201":
          description: A session in which nothing has been read.
          content: *session
        default: {$ref: "#/components/responses/Problem"}
  /v1/sessions/{id}:
    parameters: [{$ref: "#/components/parameters/SessionID"}]
    delete:
      operationId: deleteSession
      summary: End a session
      responses:
        "204": {description: It is gone.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sessions/{id}/events:
    parameters: [{$ref: "#/components/parameters/SessionID"}]
    post:
      operationId: sendEvents
      summary: Apply events to a session
      description: >-
        The events are stored together or not at all. After status 429 or 503, or no answer, send them again before any
        later event. After 400, 408, 413 or 415, and after an event that is not understood, effects need approval
        until a reset event. After 404 or 409, start a new conversation.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [events]
              additionalProperties: false
              properties:
                events: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Event"}}
      responses:
        "200":
          description: >-
            An answer for each call, trace, scan and bad event, in order. Match them by call_id. A result or a context is answered
            if it asks for a reply or the policy changes its text, and tools if they ask and one is poisoned. Match those by screening.id.
          content:
            application/json:
              schema:
                type: object
                required: [answers]
                properties:
                  answers: {type: array, items: {oneOf: [{$ref: "#/components/schemas/Decision"}, {$ref: "#/components/schemas/Trace"}, {$ref: "#/components/schemas/Note"}]}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/ledger/records:
    get:
      operationId: listRecords
      summary: List records, newest first
      description: Needs a token that may read. One request looks at up to 100,000 records, and checks them as it reads.
      parameters: &filters
        - {name: session, in: query, schema: {type: string}, description: The start of a session's id.}
        - {name: tool, in: query, schema: {type: string}, description: The start of a tool's name.}
        - {name: rule, in: query, schema: {type: string}, description: The start of a rule's id.}
        - {name: action, in: query, schema: {type: string}, description: "Actions, parted by commas."}
        - {name: stage, in: query, schema: {$ref: "#/components/schemas/Stage"}}
        - {name: from, in: query, schema: {type: string}, description: "RFC 3339, a date in UTC, or a span before now such as 2h or 7d."}
        - {name: until, in: query, schema: {type: string}, description: The same. A date includes that day.}
        - {name: before, in: query, schema: {type: integer, minimum: 0}, description: Only records with a lower seq. Take it from next_before.}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}, description: The size of a page. A summary ignores it.}
        - name: answers
          in: query
          schema: {type: boolean, default: false}
          description: >-
            Adds the outcomes that may say how a selected question ended, on this page or an older one. They do not count
            towards the limit. A summary ignores it.
        - name: allowances
          in: query
          schema: {type: boolean, default: false}
          description: Keeps the records of allowances, which action would leave out. A summary ignores it.
      responses:
        "200":
          description: A page. It may be short, or empty, although older records match.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Reach"}]
                required: [records, states]
                properties:
                  records: {type: array, items: {$ref: "#/components/schemas/LedgerRecord"}}
                  states: {type: array, items: {$ref: "#/components/schemas/RecordState"}, description: "One for each record, in the same order."}
        default: {$ref: "#/components/responses/Problem"}
  /v1/ledger/summary:
    get:
      operationId: summarize
      summary: Count decisions over time
      description: Needs a token that may read. One request looks at up to 100,000 records, and checks them as it reads.
      parameters: *filters
      responses:
        "200":
          description: About sixty buckets of equal length, oldest first.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Reach"}]
                required: [bucket_seconds, buckets]
                properties:
                  bucket_seconds: {type: integer}
                  buckets:
                    type: array
                    items:
                      type: object
                      required: [start, counts]
                      properties:
                        start: {type: string, format: date-time}
                        counts: {type: object, propertyNames: {$ref: "#/components/schemas/Action"}, additionalProperties: {type: integer}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/ledger/checkpoint:
    get:
      operationId: getCheckpoint
      summary: Get the signed head, to keep elsewhere
      description: Needs a token that may read.
      responses:
        "200":
          description: A C2SP checkpoint that covers every record so far.
          content:
            application/json:
              schema: {type: object, required: [checkpoint], properties: {checkpoint: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/ledger/key:
    get:
      operationId: getKey
      summary: Get the public key that checks proofs and checkpoints
      description: Needs a token that may read. Keep it, since a key that comes with a proof is only the service's word.
      responses:
        "200":
          description: The key, as "vouchgate audit verify --key" reads it from a file.
          content:
            application/json:
              schema: {type: object, required: [public_key], properties: {public_key: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/ledger/verification:
    get:
      operationId: verify
      summary: Check the whole ledger
      description: Needs a token that may read. This is the service's word on itself.
      responses:
        "200":
          description: The result, also for a ledger that was tampered with.
          content:
            application/json:
              schema:
                type: object
                required: [verified, fault, records, pruned, uncovered, torn_bytes, checkpoint]
                properties:
                  verified: {type: boolean}
                  fault: &fault
                    type: [object, "null"]
                    required: [seq, problem]
                    properties:
                      seq: {type: integer, description: "The bad record, or -1."}
                      problem: {type: string}
                      replaced: {type: boolean, description: 'All that is wrong is that the ledger is gone or replaced another. "vouchgate audit restart" mends that.'}
                  records: {type: integer}
                  pruned: {type: integer}
                  uncovered: {type: integer}
                  torn_bytes: {type: integer}
                  checkpoint: {type: string}
                  restart: &restart
                    type: object
                    description: The latest time that this ledger took the place of another.
                    required: [timestamp, cause, acknowledged]
                    properties:
                      timestamp: {type: string, format: date-time}
                      cause: {type: string, description: "removed, damaged, swapped or deliberate."}
                      acknowledged: {type: boolean, description: The ledger does not verify until it is.}
                      problem: {type: string, description: What was wrong with the other ledger.}
                      set_aside: {type: string, description: The file or schema that holds it.}
                      reason: {type: string, description: The operator's.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/ledger/records/{seq}/proof:
    get:
      operationId: prove
      summary: Prove that one record is in the ledger
      description: Needs a token that may read. "vouchgate audit verify --proof" checks it with the public key alone.
      parameters: [{name: seq, in: path, required: true, schema: {type: integer, minimum: 0}}]
      responses:
        "200":
          description: An RFC 6962 inclusion proof.
          content:
            application/json:
              schema:
                type: object
                required: [type, schema_version, seq, record, hashes, checkpoint]
                properties:
                  type: {const: inclusion_proof}
                  schema_version: {type: string}
                  seq: {type: integer}
                  record: {type: string}
                  hashes: {type: array, items: {type: string}}
                  checkpoint: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /v1/questions:
    get:
      operationId: listQuestions
      summary: List the open questions
      description: >-
        Needs a token that may read. These are the questions in this replica's state folder: those that it asked, and those of
        the hooks, gateways and proxies that share the folder.
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 200, default: 200}, description: "With 0, they are only counted."}
      responses:
        "200":
          description: The latest questions, the oldest of them first.
          content:
            application/json:
              schema:
                type: object
                required: [questions, total]
                properties:
                  questions: {type: array, items: {$ref: "#/components/schemas/Question"}}
                  total: {type: integer, description: "How many are open, listed or not."}
        default: {$ref: "#/components/responses/Problem"}
  /v1/questions/{name}:
    post:
      operationId: answerQuestion
      summary: Approve or decline a question
      description: >-
        Needs a token that may answer. After a yes, the call passes when the agent makes it again. Of two answers, the
        second gets status 404 with the code not_open. After status 503, the question is still open.
      parameters: [{name: name, in: path, required: true, schema: {$ref: "#/components/schemas/QuestionName"}}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [answer]
              additionalProperties: false
              properties:
                answer: {type: string, enum: [approve, decline]}
      responses:
        "200":
          description: The answer is in the ledger, and counts.
          content:
            application/json:
              schema:
                type: object
                required: [name, answer, answered_by]
                properties:
                  name: {$ref: "#/components/schemas/QuestionName"}
                  answer: {type: string, enum: [approved, declined]}
                  answered_by: {type: string, description: The name of the caller who sent it.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/policy/reload:
    post:
      operationId: reloadPolicy
      summary: Read the policy file again, on this replica
      description: Needs VOUCHGATE_TOKEN. A policy that is refused gives status 422, and the old one stays in force.
      responses:
        "200":
          description: The policy now in force.
          content:
            application/json:
              schema: {type: object, required: [policy_sha256], properties: {policy_sha256: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/openapi.json:
    get:
      operationId: describe
      summary: Get this document
      security: []
      responses:
        "200": {description: This document., content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      operationId: getMetrics
      summary: Get Prometheus metrics
      description: Takes any token.
      responses:
        "200": {description: The text format., content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
  /healthz:
    get:
      operationId: health
      summary: Learn whether the process answers
      security: []
      responses:
        "200": {$ref: "#/components/responses/Status"}
  /readyz:
    get:
      operationId: readiness
      summary: Learn whether the storage can be used
      security: []
      responses:
        "200": {$ref: "#/components/responses/Status"}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    SessionID: {name: id, in: path, required: true, schema: {type: string}}
  responses:
    Decision:
      description: The decision, which is in the ledger.
      content: {application/json: {schema: {$ref: "#/components/schemas/Decision"}}}
    Status:
      description: It does, or it can.
      content: {application/json: {schema: {type: object, required: [status], properties: {status: {type: string}}}}}
    Problem:
      description: Nothing may go ahead.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
  schemas:
    Action: {type: string, enum: [allow, flag, ask, block], description: Only allow and flag go ahead.}
    Stage: {type: string, enum: [input, context, output, tool, policy]}
    CallID: {type: [string, number], description: Comes back as call_id.}
    Text:
      type: object
      description: Has either text or file.
      additionalProperties: false
      properties:
        text: {type: string}
        file: {type: string, description: "A mail, or a DOCX, XLSX, PPTX, RTF or text file, in base64. Its stage is context unless one is given."}
        encoding: {type: string, description: "Of text in the file that is not Unicode and declares none, such as windows-1252."}
        stage: {type: string, enum: [input, context, output, policy], default: input}
        source: {type: string, description: Where a document came from.}
        trust: {type: string, enum: [trusted, untrusted], default: untrusted}
        id: {$ref: "#/components/schemas/CallID"}
    Event:
      type: object
      description: An event of "vouchgate gate". Its type says which members count.
      required: [type]
      properties:
        type: {type: string, enum: [tools, request, answer, history, context, call, result, approve, decline, refused, trace, scan, note, reset]}
        id: {$ref: "#/components/schemas/CallID"}
        tools: {type: array, items: {type: object}, description: "tools: definitions in the MCP, Anthropic or OpenAI shape."}
        text: {type: string, description: "request, answer, context, result, refused, scan, note"}
        reply: {type: boolean, description: "tools, context, result: answer with a screening, which says what the model may read. call: give a question its description."}
        workspace: {type: string, description: request}
        format: {type: string, enum: [openai, responses, anthropic, gemini], description: history}
        messages: {type: array, items: {type: object}, description: "history: the conversation so far, in that API's shape."}
        system: {type: [string, array], description: "history: the operator's text, where the API has it beside the messages."}
        source: {type: string, description: "context, scan"}
        trust: {type: string, enum: [trusted, untrusted], description: "context, scan"}
        stage: {type: string, enum: [input, context, output, policy], description: scan}
        tool: {type: string, description: "call, refused, trace"}
        args: {type: object, description: "call, trace"}
        agent: {type: string, description: call}
        authorized: {type: boolean, description: call}
        unattended: {type: boolean, description: "call: nobody can be asked, so a question is recorded as unanswered."}
        note: {type: string, description: "call: what to note on the call."}
        if: {type: string, description: "note: change the note only if it is this."}
        data: {description: result}
        error: {type: boolean, description: result}
        server: {type: string}
    Decision:
      type: object
      required: [type, schema_version, timestamp, evaluated, enforced, stage, action, risk_score, layers, triggered_detectors, detections, provenance, claims, expires_at, decision_id]
      properties:
        type: {const: decision}
        schema_version: {type: string}
        timestamp: {type: string, format: date-time}
        caller: {type: string, description: The name of the caller who asked.}
        session_id: {type: string}
        call_id: {type: string}
        agent_id: {type: string}
        tool_name: {type: string}
        mode: {type: string}
        evaluated: {type: boolean, description: False when a layer could not do its job.}
        enforced: {type: boolean, description: "False in mode observe, where every action goes ahead."}
        stage: {$ref: "#/components/schemas/Stage"}
        action: {$ref: "#/components/schemas/Action"}
        risk_score: {type: number, minimum: 0, maximum: 1}
        layers: {type: array, items: {type: string}}
        triggered_detectors: {type: array, items: {type: string}}
        detections: {type: array, items: {$ref: "#/components/schemas/Detection"}}
        provenance: {type: array, items: {$ref: "#/components/schemas/Provenance"}}
        arguments: {type: [object, string], description: "A call's, with secrets masked."}
        remedies: {type: array, items: {$ref: "#/components/schemas/Remedy"}}
        refusal: {type: string, description: "What to tell the model, if the action is stopped. It quotes no outside text."}
        claims: {type: object}
        expires_at: {type: [integer, "null"]}
        decision_id: {type: string}
        description: {type: string, description: "The question to put to a person, for a call with reply that needs approval."}
        screening: {$ref: "#/components/schemas/Screening"}
    Screening:
      type: object
      description: What the model may read of a result, a context or tools. Only the answer to such an event has it, and then no call_id.
      required: [withheld]
      properties:
        id: {type: string, description: The event's id.}
        withheld: {type: boolean, description: The notice stands in the result's place.}
        notice: {type: string, description: "The warning or notice, which text holds too."}
        text: {type: string, description: "Give the model this in place of the event's text and data, if it is there."}
        data: {description: "The event's data as the model may have it, if that differs."}
        refused_tools: {type: array, items: {type: string}, description: The names of the tools to keep from the model.}
    Detection:
      type: object
      required: [detector, rule, score, reason]
      properties:
        detector: {type: string}
        rule: {type: string}
        family: {type: string}
        score: {type: number}
        reason: {type: string}
        advice: {type: string, description: "A note for a person, such as where a value came from. The decision's remedies say what to do."}
        evidence:
          type: object
          required: [start, end, excerpt]
          properties:
            source: {type: string}
            start: {type: integer, description: A byte offset into the text as UTF-8.}
            end: {type: integer}
            excerpt: {type: string}
            disguises: {type: array, items: {type: string}}
            revealed: {type: string}
        cause:
          type: object
          description: What the gate knew when it objected. It holds names and paths, and no value.
          properties:
            server: {type: string}
            effect: {type: string}
            stakes: {type: string}
            requested: {type: boolean}
            suspect: {type: boolean}
            argument: {type: string}
            role: {type: string}
            kind: {type: string}
            origin: {type: string}
            tool: {type: string}
            field: {type: string}
            place: {type: string, enum: [field, text, outsider, dictated, unallowed]}
            member: {type: boolean}
    Remedy:
      type: object
      description: A command that lifts the refusal of a call, for a terminal on the service's machine.
      required: [scope, command, effect]
      properties:
        scope: {enum: [once, project, always]}
        command: {type: string}
        effect: {type: string}
        question: {type: string, description: Set if the command works only while the question of this name is open.}
    QuestionName: {type: string, pattern: "^Q-[0-9A-F]{8}$"}
    Question:
      type: object
      required: [name, text, tool_name, session_id, asked_at]
      properties:
        name: {$ref: "#/components/schemas/QuestionName"}
        text: {type: string, description: "The evidence, for a person, with secrets masked. It quotes outside text, so give it to no model."}
        tool_name: {type: string}
        session_id: {type: string}
        caller: {type: string, description: "The caller whose session it is, if it is one of the service's."}
        asked_at: {type: string, format: date-time}
    Provenance:
      type: object
      required: [argument, value, origin]
      properties:
        argument: {type: string}
        value: {type: string}
        origin: {type: string, enum: [user, allowed, record, listed, claimed, member, prose, unseen]}
        source: {type: string}
        call_id: {type: string}
        field: {type: string}
    Trace:
      type: object
      required: [type, schema_version, tool_name, provenance]
      properties:
        type: {const: trace}
        schema_version: {type: string}
        session_id: {type: string}
        call_id: {type: string}
        tool_name: {type: string}
        provenance: {type: array, items: {$ref: "#/components/schemas/Provenance"}}
    Note:
      type: object
      description: What was noted before the event.
      required: [type, text]
      properties:
        type: {const: note}
        session_id: {type: string}
        call_id: {type: string}
        text: {type: string}
        state: {type: string, enum: [refused, asked, approved, running, returned], description: What has become of the call.}
    LedgerRecord:
      type: object
      description: A decision, an outcome, an allowance or one of the ledger's own records, after its number and link.
      required: [seq, prev, type, schema_version, timestamp]
      properties:
        seq: {type: integer}
        prev: {type: string}
        type: {type: string}
        schema_version: {type: string}
        timestamp: {type: string, format: date-time}
    RecordState:
      type: string
      enum: [verified, pending, unproven, altered]
      description: >-
        The signed checkpoint leads to a verified record, hash by hash. A pending one was written with the key and is newer
        than the checkpoint. An unproven one was written with the key, but a fault lies between it and the checkpoint. An
        altered one was not written with the key.
    Reach:
      type: object
      required: [next_before, unreadable, integrity]
      properties:
        next_before: {type: [integer, "null"], description: "Where to go on, or null at the end."}
        unreadable: {type: integer, description: Lines that are no records.}
        integrity:
          type: object
          description: The state of the records that this request read, selected or not. Its fault is the newest among them.
          required: [fault, signed]
          properties:
            fault: *fault
            restart: *restart
            signed: {type: integer, description: "How many records the checkpoint covers, apart from pruned ones."}
    Problem:
      type: object
      description: RFC 9457.
      required: [title, status, code, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        code: {type: string, description: A stable name for the kind of problem.}
        detail: {type: string, description: The cause and the next step.}
        field: {type: string, description: "The member, parameter or header at fault, such as items[2].stage."}
