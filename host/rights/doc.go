// Package rights turns a database's grants and shares into what one caller may
// see and do: the types and properties that exist for them, and the SQL
// conditions on rows. It runs no statement. It imports expr, model and identity.
package rights
