// Package notesdb holds queries and goose migrations for the database tests.
// "sqlc generate" in this folder writes the packages below it.
package notesdb
