version: "2"
sql:
  - engine: sqlite
    schema: sqlite/migrations
    queries: queries.sql
    gen:
      go: { package: sqlitenotes, out: sqlite, emit_prepared_queries: true, omit_unused_structs: true }
  - engine: postgresql
    schema: postgres/migrations
    queries: queries.sql
    gen:
      go: { package: postgresnotes, out: postgres, emit_prepared_queries: true, omit_unused_structs: true }
