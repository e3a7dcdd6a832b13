// Package interop holds the tests in which other people's programs judge the
// framework: the official conformance suite, the Inspector, the TypeScript
// SDK's client and both Go SDKs' clients, and an OpenID provider. See docs/conformance.md.
//
// Most need Node 22 or later and "npm ci" in this folder, and skip without.
// They use only loopback.
package interop
