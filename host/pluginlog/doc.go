// Package pluginlog keeps the last lines that each plugin printed, and the stack
// traces of its traps, in the catalog, where its author reads them from any node.
// A call never waits for it, and one plugin cannot push out another's lines.
//
// Of the host it imports only plaintext and store.
package pluginlog
