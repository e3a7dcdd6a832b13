# Scenarios for what the framework does not offer. docs/conformance.md gives the reasons.
server:
  # Log messages to the client.
  - logging-set-level
  - tools-call-with-logging
  # Subscriptions.
  - resources-subscribe
  - resources-unsubscribe
  # Sampling.
  - tools-call-sampling
