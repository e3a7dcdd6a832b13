# Scenarios, or single checks, for what the framework does not offer. docs/conformance.md gives the reasons.
server:
  # Sampling and roots.
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-multiple-input-requests
  - input-required-result-capability-check
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
