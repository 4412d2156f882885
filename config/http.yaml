# Answers each message posted to it, JSON or plain text, with its tags.
#   benthos-topics run config/http.yaml
#   curl -d '{"ticket_id":"T-1","subject":"Charged twice"}' http://127.0.0.1:4196/tag
http:
  enabled: false

input:
  http_server:
    # There is no authentication, so keep this on loopback or behind a proxy.
    address: "127.0.0.1:${PORT:4196}"
    path: /tag
    ws_path: ""
    allowed_verbs: [POST]
    sync_response:
      status: "${! @status }"
      headers:
        Content-Type: application/json

pipeline:
  threads: 1
  processors:
    # The input copies headers and query parameters into metadata, where they could pass for tags.
    # Any web page can post to loopback through a browser, which then sends an Origin.
    - mapping: meta = if @Origin != null { throw("a web page may not post here") } else { deleted() }
    - topic_graph:
        name: http
        state_dir: "${STATE_DIR:./topic-state}"
        id: ticket_id
    - mapping: |
        meta status = if errored() { 400 } else { 200 }
        root = if errored() {
          {"error": error()}
        } else {
          @.filter(item -> item.key.has_prefix("topic_")).map_each_key(key -> key.trim_prefix("topic_"))
        }

output:
  sync_response: {}
