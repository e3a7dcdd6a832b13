-- +goose NO TRANSACTION
-- +goose Up
ALTER TABLE notes ADD COLUMN due DATETIME;
CREATE INDEX notes_due ON notes (due);
