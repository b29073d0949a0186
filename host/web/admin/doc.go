// Package admin serves the administration pages: a database's at
// /DATABASE/admin, for its admins, and the server's at /admin, for
// Administrator. They use the operations of the command line, which do not ask
// who may; that is decided here.
//
// An admin has rights in one database only. Nothing that they are shown or can
// do reaches the server's files or network, another database, or what
// Administrator has set for all databases.
package admin
