// Package compat has the tests that open what earlier releases stored. The files
// in testdata/v1 were written by commit 879edb7, running the server in
// server_test.go, and must never be changed.
package compat
