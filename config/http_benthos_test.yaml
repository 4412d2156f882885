tests:
  - name: JSON and plain text are answered with their tags, and broken JSON or a web page with the cause
    target_processors: /pipeline/processors
    input_batch:
      - content: '{"ticket_id":"1","subject":"The receipt printer jams"}'
      - content: Our receipt printer jams too
        metadata: { topic_route: forged }
      - content: '{"subject":'
      - content: The printer jams
        metadata: { Origin: "https://example.com" }
    output_batches:
      - - json_contains: { status: new, node: 0 }
          bloblang: '@status == 200 && this.keywords.contains("printer")'
        - json_contains: { status: joined, node: 0 }
          bloblang: '!this.exists("route")'
        - bloblang: '@status == 400 && this.error.contains("JSON")'
        - bloblang: '@status == 400 && this.error.contains("web page")'
