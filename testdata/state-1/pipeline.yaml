input:
  stdin: { scanner: { records: {} } }
pipeline:
  processors:
    - mapping: root = this.without("topic", "related")
    - topic_graph:
        name: topics
        state_dir: state
        id: ticket_id
        partition: shop
        time: created_at
        reporter: customer
        feedback: right
        embedding: vector
        alternatives: 1
        target: topic
        stop_words: [till]
        routes:
          - { name: billing, examples: [I was charged twice, the invoice is wrong] }
          - { name: accounts, examples: [I forgot my password, the code never arrives] }
    - related_documents: { name: related, state_dir: state, id: ticket_id, partition: shop, target: related }
output:
  stdout: {}
