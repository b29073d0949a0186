// Package stage runs a plugin in a scene: a whole host in a temporary folder,
// with a database, users, and stand-ins for web services. It plays *.test.json
// files itself, and serves package plugintest over a pipe.
package stage
