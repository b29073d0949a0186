// Package modelling reads and changes a database's model as items: get_model,
// write_model and rename. One change covers schema, design and rights in one
// transaction, and is refused if it would break what is there. It stands on
// database and ddl; the gate offers it to tools.
package modelling
