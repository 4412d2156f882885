# A help desk: routes each posted ticket to a file for its queue, and learns from corrections.
#   benthos-topics run config/routing.yaml
#   curl -d '{"ticket_id":"T-1","subject":"Charged twice"}' http://127.0.0.1:4196/tickets
#   curl -d '{"ticket_id":"T-1","subject":"Charged twice","queue":"sales"}' http://127.0.0.1:4198/feedback
http:
  enabled: false

input:
  broker:
    inputs:
      # There is no authentication, so keep these on loopback or behind a proxy. Both drop the
      # headers, which arrive as metadata, so that a ticket cannot pass for a correction.
      # Any web page can post to loopback through a browser, which then sends an Origin.
      - http_server:
          address: "127.0.0.1:${PORT:4196}"
          path: /tickets
          ws_path: ""
          allowed_verbs: [POST]
          sync_response: &answer
            status: "${! @status }"
            headers: { Content-Type: application/json }
        processors:
          - &headers
            mapping: meta = if @Origin != null { throw("a web page may not post here") } else { deleted() }
      - http_server:
          address: "127.0.0.1:${FEEDBACK_PORT:4198}"
          path: /feedback
          ws_path: ""
          allowed_verbs: [POST]
          sync_response: *answer
        processors:
          - *headers
          - try:
              - mapping: meta correction = this.queue.not_empty().catch(throw("a correction needs a queue"))

pipeline:
  threads: 1
  processors:
    - topic_graph:
        name: routing
        state_dir: "${STATE_DIR:./topic-state}"
        fields: [subject, body]
        id: ticket_id
        feedback: "@correction"
        target: topic_graph
        routes:
          - name: security
            examples:
              - Someone broke into our account
              - We received a phishing e-mail in your name
              - I want to report a vulnerability
        routes_file:
          path: "${PAST_TICKETS:config/sample/tickets.jsonl}"
        fallback_route: triage
        admin:
          address: "127.0.0.1:${ADMIN_PORT:4197}"
    # Route names come from the export, so they are made safe before they name a file.
    - mapping: |
        meta status = if errored() { 400 } else { 200 }
        meta file = if errored() {
          "rejected"
        } else if @correction != null {
          "corrections"
        } else {
          "queues/" + @topic_route.re_replace_all("[^\\pL\\pN_-]+", "_")
        }
    - catch:
        - mapping: 'root = {"error": error(), "record": content().string()}'
    - mapping: root = this # one line, however it was posted

output:
  broker:
    pattern: fan_out_sequential
    outputs:
      - file:
          path: "routed/${! @file }.jsonl"
          codec: lines
      - sync_response: {}
