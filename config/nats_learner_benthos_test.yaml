tests:
  - name: a ticket that was sampled twice is learned once, and events count weights
    target_processors: /pipeline/processors
    input_batch:
      - { content: Dashboard down, metadata: { delivery_id: "1", first_delivery_id: a } }
      - { content: Dashboard down, metadata: { delivery_id: "2", first_delivery_id: a, sample_weight: "10" } }
      - { content: Dashboard down, metadata: { delivery_id: "3", first_delivery_id: b } }
      - { content: Dashboard down, metadata: { delivery_id: "4", first_delivery_id: c } }
      - { content: Dashboard down, metadata: { delivery_id: "5", first_delivery_id: d } }
      - { content: Dashboard down, metadata: { delivery_id: "6", first_delivery_id: e, sample_weight: "3" } }
    output_batches:
      - - metadata_equals: { topic_status: new }
        - metadata_equals: { topic_status: new }
        - &quiet { bloblang: '@topic_status == "joined" && @topic_events == null' }
        - *quiet
        - *quiet
        - bloblang: '@topic_events.map_each(event -> [event.type, event.messages.string()]) == [["new_topic", "7"]]'

  - name: only the subject makes a correction, and it needs a queue
    target_processors: /pipeline/processors
    input_batch:
      - content: '{"ticket_id":"1","subject":"Telescope lens fogs up","queue":"billing"}'
        metadata: { nats_subject: learn.sample, correction: billing }
      - content: '{"ticket_id":"1","subject":"Telescope lens fogs up","queue":"billing"}'
        metadata: { nats_subject: learn.correction }
      - content: '{"ticket_id":"2","subject":"Telescope lens fogs up"}'
        metadata: { nats_subject: learn.sample }
      - content: '{"ticket_id":"3","subject":"Telescope lens fogs up"}'
        metadata: { nats_subject: learn.correction }
    output_batches:
      - - metadata_equals: { topic_route: triage }
        - metadata_equals: { topic_route: billing }
        - metadata_equals: { topic_route: billing }
        - bloblang: 'error().contains("needs a queue")'

  - name: each event becomes a message
    target_processors: /output/switch/cases/2/output/processors
    input_batch:
      - content: "{}"
        metadata:
          topic_events: [{ id: a, type: merge }, { id: b, type: spike }]
    output_batches:
      - - json_equals: { id: a, type: merge }
        - json_equals: { id: b, type: spike }
