-- name: AddNote :one
INSERT INTO notes (title, due) VALUES (sqlc.arg(title), sqlc.narg(due)) RETURNING *;

-- name: ListNotes :many
SELECT * FROM notes ORDER BY id;

-- name: DeleteNotes :execrows
DELETE FROM notes;
