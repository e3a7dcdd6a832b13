// Package agents runs Claude Code, Codex, Gemini CLI and opencode against a
// server, with a scripted model, and set up only by what "connect" prints.
// docs/connect.md says how to run the tests.
//
// They run in a network namespace that has only loopback. Each client gets an
// empty environment and home, and a made-up key.
package agents
